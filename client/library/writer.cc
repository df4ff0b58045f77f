#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/connection/connection.h"
#include "client/library/request_id.h"
#include "ingot/client.h"

namespace ingot::client {
namespace {

constexpr size_t kBatchesAhead = 4;
constexpr size_t kFullBatchBytes = limits::kMiB;

static_assert(kFullBatchBytes + limits::kRowBytes < limits::kMessageBytes);

}  // namespace

Writer::Writer(Client& client, v1::IncorporateRequest settings, OnResult on_result)
    : client_(client), settings_(std::move(settings)), on_result_(std::move(on_result)) {
  EnsureRequestId(settings_);
}

Writer::~Writer() = default;

absl::Status Writer::Add(v1::Entity entity) {
  // The hub forgets a dry run with its stream, so one cannot be resumed.
  if (settings_.dry_run() || !settings_.entities().empty()) {
    return absl::InvalidArgumentError("a writer's settings may have neither entities nor dry_run");
  }
  const size_t bytes = entity.ByteSizeLong();
  if (bytes > limits::kRowBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the entity has ", bytes, " bytes, and a writer takes ", limits::kRowBytes));
  }
  if (filling_.entities_size() == limits::kBatchEntities || filling_bytes_ >= kFullBatchBytes) {
    SealBatch();
  }
  if (filling_.entities().empty()) RETURN_IF_ERROR(Exchange(kBatchesAhead));
  *filling_.add_entities() = std::move(entity);
  filling_bytes_ += bytes;
  return absl::OkStatus();
}

absl::Status Writer::Flush() {
  if (!filling_.entities().empty()) SealBatch();
  RETURN_IF_ERROR(Exchange(0));
  stream_.reset();  // A hub takes only so many streams at once.
  return absl::OkStatus();
}

void Writer::SealBatch() {
  filling_.MergeFrom(settings_);
  filling_.set_request_id(absl::StrCat(settings_.request_id(), "/", ++sealed_));
  unanswered_.emplace_back().mutable_batch()->Swap(&filling_);
  filling_bytes_ = 0;
}

// Sends every sealed batch, and reports the answers that have come or that it must wait for.
absl::Status Writer::Exchange(size_t most_unanswered) {
  while (!unanswered_.empty()) {
    v1::IncorporateStreamResponse answer;
    RETURN_IF_ERROR(client_.Retry([&](const Connection& hub) {
      absl::Status status = Step(hub, most_unanswered, answer);
      if (!status.ok()) {
        stream_.reset();
        sent_ = 0;
      }
      return status;
    }));
    if (!answer.has_batch()) break;

    const v1::IncorporateRequest& batch = unanswered_.front().batch();
    for (int i = 0; i < batch.entities_size(); ++i) {
      on_result_(batch.entities(i), answer.batch().results(i));
    }
    unanswered_.pop_front();
    --sent_;
  }
  return absl::OkStatus();
}

// Leaves `answer` empty if none has come and there is no need to wait.
absl::Status Writer::Step(const Connection& hub, size_t most_unanswered,
                          v1::IncorporateStreamResponse& answer) {
  if (stream_ == nullptr) stream_ = hub.Open<v1::IncorporateStreamRequest>();
  bool open = true;  // If it is not, Receive gives the last answers and then the reason.
  while (sent_ < unanswered_.size()) open = stream_->Send(unanswered_[sent_++]);
  if (open && unanswered_.size() <= most_unanswered && !stream_->Ready()) return absl::OkStatus();

  ASSIGN_OR_RETURN(const bool received, stream_->Receive(answer));
  if (!received || answer.batch().results_size() != unanswered_.front().batch().entities_size()) {
    return absl::InternalError("the hub's answer does not fit the batch");
  }
  return absl::OkStatus();
}

}  // namespace ingot::client
