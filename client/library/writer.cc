#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/connection/pipeline.h"
#include "client/connection/retry.h"
#include "ingot/client.h"

namespace ingot::client {
namespace {

constexpr size_t kBatchesAhead = 4;
constexpr size_t kFullBatchBytes = limits::kMiB;

static_assert(kFullBatchBytes + limits::kRowBytes < limits::kMessageBytes);

}  // namespace

Writer::Writer(Client& client, v1::IncorporateRequest settings, OnResult on_result)
    : settings_(std::move(settings)),
      on_result_(std::move(on_result)),
      pipeline_(
          std::make_unique<Pipeline>([&client](auto attempt) { return client.Retry(attempt); })) {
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
  pipeline_->Close();
  return absl::OkStatus();
}

void Writer::SealBatch() {
  filling_.MergeFrom(settings_);
  filling_.set_request_id(absl::StrCat(settings_.request_id(), "/", ++sealed_));
  pipeline_->Add().mutable_batch()->Swap(&filling_);
  filling_bytes_ = 0;
}

absl::Status Writer::Exchange(size_t most_unanswered) {
  return pipeline_->Exchange(most_unanswered, [&](const auto& sent, const auto& answer) {
    const v1::IncorporateRequest& batch = sent.batch();
    if (answer.batch().results_size() != batch.entities_size()) return AnswerDoesNotFit();
    for (int i = 0; i < batch.entities_size(); ++i) {
      on_result_(batch.entities(i), answer.batch().results(i));
    }
    return absl::OkStatus();
  });
}

}  // namespace ingot::client
