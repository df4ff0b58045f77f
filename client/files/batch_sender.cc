#include "client/files/batch_sender.h"

#include <utility>

#include "absl/time/clock.h"
#include "base/limits.h"
#include "client/formats/entity_parts.h"

namespace ingot::files {
namespace {

constexpr size_t kWindow = 10;  // Enough that the hub has work while a commit is syncing.
constexpr size_t kBatchBytes = limits::kMiB;
constexpr absl::Duration kLongestFill = absl::Milliseconds(200);

static_assert(kBatchBytes + limits::kRowBytes < limits::kMessageBytes);

}  // namespace

BatchSender::BatchSender(const client::Connection& hub, v1::IncorporateRequest settings,
                         std::optional<v1::FullLoad> full, OnAnswer on_answer)
    : stream_(hub.Open<v1::IncorporateStreamRequest>()),
      settings_(std::move(settings)),
      full_(std::move(full)),
      on_answer_(std::move(on_answer)) {}

absl::Status BatchSender::StartFile(absl::string_view file) {
  RETURN_IF_ERROR(Flush());
  filling_.file = file;
  settings_.set_origin(std::string(file));
  return absl::OkStatus();
}

// Serialised messages merge when they are joined. So each entity is written while it is still in
// the processor's cache, and a batch is never held as messages.
absl::Status BatchSender::Add(v1::IncorporateRequest& single, absl::string_view text) {
  v1::Entity& entity = *single.mutable_entities(0);
  const size_t before = bytes_.size();
  single.AppendToString(&bytes_);
  if (bytes_.size() - before > limits::kRowBytes) {
    bytes_.resize(before);
    formats::MarkUnreadable(entity, text, formats::TooLongReason());
    single.AppendToString(&bytes_);
  }
  const absl::Time now = absl::Now();
  if (filling_.sent.empty()) filling_since_ = now;
  filling_.sent.push_back({entity.source().empty() ? settings_.source() : entity.source(),
                           entity.id(), entity.line(), std::string(text)});
  const bool due = filling_.sent.size() == limits::kBatchEntities || bytes_.size() >= kBatchBytes ||
                   now - filling_since_ > kLongestFill;
  return due ? Flush() : absl::OkStatus();
}

absl::Status BatchSender::Flush() {
  if (failure_.ok() && !filling_.sent.empty()) failure_ = Send();
  while (failure_.ok() && (unanswered_.size() >= kWindow || stream_->Ready())) {
    failure_ = TakeAnswer();
  }
  return failure_;
}

absl::StatusOr<bool> BatchSender::Sweep() {
  RETURN_IF_ERROR(Drain());
  filling_.sweeps = true;
  failure_ = Send();
  RETURN_IF_ERROR(Drain());
  return unswept_ > 0;
}

absl::Status BatchSender::Finish() {
  RETURN_IF_ERROR(Drain());
  stream_->CloseSend();
  v1::IncorporateStreamResponse none;
  return stream_->Receive(none).status();
}

absl::Status BatchSender::Drain() {
  RETURN_IF_ERROR(Flush());
  while (failure_.ok() && !unanswered_.empty()) failure_ = TakeAnswer();
  return failure_;
}

absl::Status BatchSender::Send() {
  settings_.AppendToString(&bytes_);
  v1::IncorporateStreamRequest request;
  request.GetReflection()->MutableUnknownFields(&request)->AddLengthDelimited(
      v1::IncorporateStreamRequest::kBatchFieldNumber, bytes_);
  bytes_.clear();
  if (full_) *request.mutable_full() = *std::exchange(full_, std::nullopt);
  request.set_sweep(filling_.sweeps);
  unanswered_.push_back(std::exchange(filling_, {.file = filling_.file}));
  if (stream_->Send(request)) return absl::OkStatus();
  // The call is over. Its last answers come before its status.
  while (true) RETURN_IF_ERROR(TakeAnswer());
}

absl::Status BatchSender::TakeAnswer() {
  google::protobuf::Arena arena;
  auto& response = *google::protobuf::Arena::CreateMessage<v1::IncorporateStreamResponse>(&arena);
  ASSIGN_OR_RETURN(const bool received, stream_->Receive(response));
  if (!received) return absl::UnavailableError("the hub ended the load early");
  if (!unanswered_.empty() && unanswered_.front().sweeps) {
    for (const std::string& ref : response.swept()) {
      const size_t colon = ref.find(':');
      unanswered_.front().sent.push_back({ref.substr(0, colon), ref.substr(colon + 1)});
    }
    unswept_ = response.remaining();
  }
  if (unanswered_.empty() ||
      std::ssize(unanswered_.front().sent) != response.batch().results_size()) {
    return absl::InternalError("the hub's answer does not fit the batch");
  }
  const Batch batch = std::move(unanswered_.front());
  unanswered_.pop_front();
  return on_answer_(batch.file, batch.sent, response.batch());
}

}  // namespace ingot::files
