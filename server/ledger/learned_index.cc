#include "server/ledger/learned_index.h"

#include <utility>

#include "base/status_macros.h"
#include "server/ledger/keys.h"
#include "server/ledger/record_codec.h"

namespace ingot {
namespace {

absl::StatusOr<learn::Matcher> BuildMatcher(const LearnedModel& model,
                                            const storage::Snapshot& snapshot) {
  learn::Population population(model.model().extractor);
  Record record;
  absl::Status status;
  const auto add = [&](absl::string_view, absl::string_view stored) {
    status = DecodeRecord(stored, record);
    if (!status.ok() || !record.active()) return status.ok();
    for (const Entity& entity : record.entities) {
      if (!entity.is_link()) continue;
      population.Add(entity.number, SourceNumber(entity.source), model.FeaturesOf(entity));
    }
    return true;
  };
  RETURN_IF_ERROR(snapshot.Scan(StoreKey(Table::kRecord, 0), EndOf(Table::kRecord), add));
  RETURN_IF_ERROR(status);
  return learn::Matcher(model.model(), model.one_per_record(), std::move(population),
                        RunOnAllCores);
}

}  // namespace

LearnedOverlay::~LearnedOverlay() {
  if (diverged_) Invalidate();
}

void LearnedOverlay::Hold(const Entity& entity, std::string features) {
  pending_.push_back({entity.number, SourceNumber(entity.source), std::move(features)});
}

void LearnedOverlay::Drop(EntityNumber entity) { pending_.push_back({entity, 0, ""}); }

absl::Status LearnedOverlay::Use(const LearnedModel& model, const storage::Snapshot& base,
                                 absl::FunctionRef<absl::Status(const learn::Matcher&)> work) {
  if (shared_ == nullptr) RETURN_IF_ERROR(Acquire(model, base));
  if (!pending_.empty()) {
    if (is_scratch_ && !diverged_) {
      const std::shared_ptr<LearnedIndex::Shared> original = shared_;
      const absl::ReaderMutexLock lock(&original->mutex);
      shared_ = std::make_shared<LearnedIndex::Shared>(original->matcher);
    }
    diverged_ = true;
    Flush(*shared_);
  }
  const absl::ReaderMutexLock lock(&shared_->mutex);
  return work(shared_->matcher);
}

void LearnedOverlay::Committed(const LearnedModel* model, uint64_t from, uint64_t to) {
  const absl::MutexLock lock(&index_.mutex_);
  if (index_.shared_ && model && index_.sequence_ == from &&
      index_.signature_ == model->signature()) {
    Flush(*index_.shared_);
    index_.sequence_ = to;
  } else {
    index_.shared_.reset();
  }
  shared_.reset();
  pending_.clear();
  diverged_ = false;
}

void LearnedOverlay::Invalidate() {
  shared_.reset();
  if (is_scratch_) return;
  const absl::MutexLock lock(&index_.mutex_);
  index_.shared_.reset();
}

absl::Status LearnedOverlay::Acquire(const LearnedModel& model, const storage::Snapshot& base) {
  // Held while it builds, so that callers who come at once wait for one matcher.
  const absl::MutexLock lock(&index_.mutex_);
  const bool is_recent = index_.shared_ != nullptr && index_.sequence_ >= base.sequence();
  if (is_recent && index_.signature_ == model.signature()) {
    shared_ = index_.shared_;
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(learn::Matcher matcher, BuildMatcher(model, base));
  shared_ = std::make_shared<LearnedIndex::Shared>(std::move(matcher));
  if (is_scratch_ && is_recent) return absl::OkStatus();  // Its model is no longer the domain's.
  index_.shared_ = shared_;
  index_.signature_ = model.signature();
  index_.sequence_ = base.sequence();
  return absl::OkStatus();
}

void LearnedOverlay::Flush(LearnedIndex::Shared& shared) {
  const absl::MutexLock lock(&shared.mutex);
  for (auto& [entity, source, features] : pending_) {
    features.empty() ? shared.matcher.Remove(entity)
                     : shared.matcher.Add(entity, source, std::move(features));
  }
  pending_.clear();
}

}  // namespace ingot
