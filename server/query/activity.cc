#include "server/query/activity.h"

#include <array>
#include <utility>

#include "base/status_macros.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/patience.h"

namespace ingot {
namespace {

constexpr int64_t kMostPeriods = 60;
constexpr int64_t kHour = 3600;
constexpr int64_t kDay = 24 * kHour;

// In seconds. Each is a multiple of the one before, so periods join without being counted again.
constexpr std::array<int64_t, 13> kSteps = {
    1, 5, 30, 60, 300, 1800, kHour, 6 * kHour, kDay, 7 * kDay, 28 * kDay, 364 * kDay, 3640 * kDay};

}  // namespace

absl::Status ActivityTally::Follow(const Transaction& txn) {
  if (txn.sequence() <= sequence_) return absl::OkStatus();
  if (txn.base().head.rewrites != rewrites_) *this = {};
  rewrites_ = txn.base().head.rewrites;
  sequence_ = std::max(sequence_, txn.base().head.pruned_through);
  Patience patience(txn.caller());
  const auto count = [&](const LogEntry& entry) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(patience.Step());
    Count(entry);
    sequence_ = entry.sequence;
    return true;
  };
  return ScanLog(*txn.base().snapshot, sequence_, count);
}

void ActivityTally::Count(const LogEntry& entry) {
  const int64_t time = absl::ToUnixSeconds(absl::FromUnixNanos(entry.time));
  const auto start = [&] { return time - time % kSteps.at(step_); };
  while (!periods_.empty() &&
         start() - periods_.begin()->first >= kMostPeriods * kSteps.at(step_)) {
    Coarsen();
  }
  Period& period = periods_[start()];
  if (entry.before == entry.after) {
    ++period.updated;
  } else if (entry.after == State::kActive) {
    ++period.created;
  } else {
    ++(entry.after == State::kMerged ? period.merged : period.ended);
  }
}

void ActivityTally::Coarsen() {
  const int64_t step = kSteps.at(++step_);
  for (const auto& [start, fine] : std::exchange(periods_, {})) {
    Period& coarse = periods_[start - start % step];
    coarse.created += fine.created;
    coarse.updated += fine.updated;
    coarse.ended += fine.ended;
    coarse.merged += fine.merged;
  }
}

void ActivityTally::Show(v1::GetStatsResponse& stats) const {
  if (periods_.empty()) return;
  const int64_t step = kSteps.at(step_);
  stats.mutable_activity_step()->set_seconds(step);
  for (int64_t start = periods_.begin()->first; start <= periods_.rbegin()->first; start += step) {
    v1::Activity& out = *stats.add_activity();
    out.mutable_start_time()->set_seconds(start);
    const auto found = periods_.find(start);
    if (found == periods_.end()) continue;
    out.set_created(found->second.created);
    out.set_updated(found->second.updated);
    out.set_ended(found->second.ended);
    out.set_merged(found->second.merged);
  }
}

}  // namespace ingot
