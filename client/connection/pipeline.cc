#include "client/connection/pipeline.h"

#include "base/status_macros.h"
#include "google/protobuf/arena.h"

namespace ingot::client {

absl::Status Pipeline::Exchange(size_t most_unanswered, Take take) {
  // A stream that ends while it is idle is news too.
  while (!unanswered_.empty() || (stream_ != nullptr && stream_->Ready())) {
    google::protobuf::Arena arena;
    auto& answer = *google::protobuf::Arena::CreateMessage<v1::IncorporateStreamResponse>(&arena);
    absl::StatusOr<bool> answered = false;
    RETURN_IF_ERROR(run_([&](const Connection& hub) {
      answered = Step(hub, most_unanswered, answer);
      if (!answered.ok()) {
        stream_.reset();
        sent_ = 0;
      }
      return answered.status();
    }));
    if (!*answered) break;
    const v1::IncorporateStreamRequest batch = std::move(unanswered_.front());
    unanswered_.pop_front();
    --sent_;
    RETURN_IF_ERROR(take(batch, answer));
  }
  return absl::OkStatus();
}

void Pipeline::Close() {
  if (stream_ == nullptr) return;
  stream_->CloseSend();
  v1::IncorporateStreamResponse none;
  stream_->Receive(none).IgnoreError();
  stream_.reset();
}

// False if no answer has come and there is no need to wait.
absl::StatusOr<bool> Pipeline::Step(const Connection& hub, size_t most_unanswered,
                                    v1::IncorporateStreamResponse& answer) {
  if (stream_ == nullptr && unanswered_.empty()) return false;
  if (stream_ == nullptr) {
    stream_ = hub.Open<v1::IncorporateStreamRequest>();
    if (recap_) RETURN_IF_ERROR(recap_(*stream_));
  }
  bool open = true;  // If it is not, Receive gives the last answers and then the reason.
  while (sent_ < unanswered_.size()) open = stream_->Send(unanswered_[sent_++]);
  if (open && unanswered_.size() <= most_unanswered && !stream_->Ready()) return false;
  RETURN_IF_ERROR(AwaitAnswer(*stream_, answer));
  if (unanswered_.empty()) return AnswerDoesNotFit();
  return true;
}

absl::Status AwaitAnswer(Stream& stream, v1::IncorporateStreamResponse& answer) {
  ASSIGN_OR_RETURN(const bool received, stream.Receive(answer));
  return received ? absl::OkStatus() : absl::UnavailableError("the hub ended the load early");
}

absl::Status AnswerDoesNotFit() {
  return absl::InternalError("the hub's answer does not fit the batch");
}

}  // namespace ingot::client
