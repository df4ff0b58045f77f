// Batches on their way to a hub, sent ahead of their answers.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/connection/connection.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::client {

// An error drops nothing: the next try sends the unanswered batches again on a new stream, which is
// safe if each has a request id. Not thread-safe.
class Pipeline {
 public:
  // Runs an attempt on a connection, once or until it gives up.
  using Runner = std::function<absl::Status(absl::FunctionRef<absl::Status(const Connection&)>)>;
  using Take = absl::FunctionRef<absl::Status(const v1::IncorporateStreamRequest&,
                                              const v1::IncorporateStreamResponse&)>;

  // Has its say on each new stream, before any unanswered batch.
  using Recap = std::function<absl::Status(Stream&)>;

  explicit Pipeline(Runner run, Recap recap = nullptr)
      : run_(std::move(run)), recap_(std::move(recap)) {}

  // Queues a batch, for the caller to fill in.
  v1::IncorporateStreamRequest& Add() { return unanswered_.emplace_back(); }

  // Sends what is queued. Gives `take` each batch once, in order, with its answer: those that have
  // come, and those that it must wait for to leave `most_unanswered`.
  absl::Status Exchange(size_t most_unanswered, Take take);

  // Ends the stream, since a hub takes only so many at once. Every batch must be answered.
  void Close();

 private:
  absl::StatusOr<bool> Step(const Connection& hub, size_t most_unanswered,
                            v1::IncorporateStreamResponse& answer);

  const Runner run_;
  const Recap recap_;
  std::deque<v1::IncorporateStreamRequest> unanswered_;
  std::unique_ptr<Stream> stream_;
  size_t sent_ = 0;  // How many of `unanswered_` went out on `stream_`.
};

// Receives the answer to a batch. Unavailable if the stream ends without it.
absl::Status AwaitAnswer(Stream& stream, v1::IncorporateStreamResponse& answer);

// The error for an answer with too few or too many results.
absl::Status AnswerDoesNotFit();

}  // namespace ingot::client
