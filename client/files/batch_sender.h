// Streams entities to a hub in batches, sending ahead of its answers.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "client/connection/pipeline.h"
#include "client/files/transcript.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::files {

// Which entity a result is for.
struct Sent {
  std::string source;
  std::string id;
  int64_t line = 0;  // 0 for an entity that a full load lacks.
  std::string text;  // Its row, where rejects are kept.
};

// It holds a few batches at most in memory, and outlasts a failover of a cluster. After an error it
// takes nothing more.
class BatchSender {
 public:
  // Gets each batch when it is on disk, with a result for each of `sent`.
  using OnAnswer = std::function<absl::Status(absl::string_view file, const std::vector<Sent>& sent,
                                              const v1::IncorporateResponse& answer)>;

  // `settings` is what every batch says besides its entities.
  BatchSender(const client::Connection& hub, v1::IncorporateRequest settings,
              std::optional<v1::FullLoad> full, OnAnswer on_answer);

  // Names the file of the entities that follow. `file` must outlive the sender.
  absl::Status StartFile(absl::string_view file);

  // Takes the one entity of `single`, and sends the batch if it is full or has waited. `text`
  // comes back with its result.
  absl::Status Add(v1::IncorporateRequest& single, absl::string_view text);

  // Sends what there is, and takes the answers that have come.
  absl::Status Flush();

  // After the last entity of a full load, has the hub delete some of those that the load lacked.
  // Their results go to OnAnswer too. Returns whether more remain.
  absl::StatusOr<bool> Sweep();

  // Flushes, and waits for every answer.
  absl::Status Finish();

 private:
  struct Batch {
    absl::string_view file;
    std::vector<Sent> sent;
    bool sweeps = false;
  };

  void Seal();
  absl::Status Exchange(size_t most_unanswered);
  absl::Status TakeAnswer(const v1::IncorporateStreamResponse& response);

  const absl::Duration patience_;
  std::optional<Transcript> transcript_;  // For a dry run or a full load on a cluster.
  client::Pipeline pipeline_;
  std::string id_stem_;  // Of the batches' request ids. Empty if they need none.
  int64_t sealed_ = 0;
  v1::IncorporateRequest settings_;
  std::optional<v1::FullLoad> full_;  // Until the first message has taken it.
  const OnAnswer on_answer_;
  Batch filling_;
  std::string bytes_;  // The entities of `filling_`, as a serialised IncorporateRequest.
  absl::Time filling_since_;
  std::deque<Batch> unanswered_;
  int64_t unswept_ = 0;
  absl::Status failure_;
};

}  // namespace ingot::files
