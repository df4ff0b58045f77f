#include "client/files/batch_sender.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/limits.h"
#include "client/connection/retry.h"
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
    : patience_(hub.Patience()),
      pipeline_([this, hub](
                    auto attempt) { return hub.Outlast(patience_, [&] { return attempt(hub); }); },
                [this](client::Stream& stream) {
                  return transcript_ ? transcript_->Replay(stream) : absl::OkStatus();
                }),
      settings_(std::move(settings)),
      full_(std::move(full)),
      on_answer_(std::move(on_answer)) {
  if (patience_ > absl::ZeroDuration()) {
    client::EnsureRequestId(settings_);
    if (full_ || settings_.dry_run()) transcript_.emplace();
  }
  id_stem_ = settings_.request_id();
}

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

absl::Status BatchSender::Flush() { return Exchange(kWindow - 1); }

absl::StatusOr<bool> BatchSender::Sweep() {
  if (full_) Seal();  // Even with no entities, a batch fixes the moment at which the load began.
  RETURN_IF_ERROR(Exchange(0));
  filling_.sweeps = true;
  RETURN_IF_ERROR(Exchange(0));
  return unswept_ > 0;
}

absl::Status BatchSender::Finish() {
  RETURN_IF_ERROR(Exchange(0));
  pipeline_.Close();
  return absl::OkStatus();
}

void BatchSender::Seal() {
  if (!id_stem_.empty()) settings_.set_request_id(absl::StrCat(id_stem_, "/", ++sealed_));
  settings_.AppendToString(&bytes_);
  v1::IncorporateStreamRequest& request = pipeline_.Add();
  request.GetReflection()->MutableUnknownFields(&request)->AddLengthDelimited(
      v1::IncorporateStreamRequest::kBatchFieldNumber, bytes_);
  bytes_.clear();
  if (full_) *request.mutable_full() = *std::exchange(full_, std::nullopt);
  request.set_sweep(filling_.sweeps);
  unanswered_.push_back(std::exchange(filling_, {.file = filling_.file}));
}

absl::Status BatchSender::Exchange(size_t most_unanswered) {
  RETURN_IF_ERROR(failure_);
  if (!filling_.sent.empty() || filling_.sweeps) Seal();
  return failure_ = pipeline_.Exchange(most_unanswered, [&](const auto& batch, const auto& answer) {
    if (transcript_) transcript_->Keep(batch);
    return TakeAnswer(answer);
  });
}

absl::Status BatchSender::TakeAnswer(const v1::IncorporateStreamResponse& response) {
  if (unanswered_.front().sweeps) {
    for (const std::string& ref : response.swept()) {
      const size_t colon = ref.find(':');
      unanswered_.front().sent.push_back({ref.substr(0, colon), ref.substr(colon + 1)});
    }
    unswept_ = response.remaining();
  }
  if (std::ssize(unanswered_.front().sent) != response.batch().results_size()) {
    return client::AnswerDoesNotFit();
  }
  const Batch batch = std::move(unanswered_.front());
  unanswered_.pop_front();
  return on_answer_(batch.file, batch.sent, response.batch());
}

}  // namespace ingot::files
