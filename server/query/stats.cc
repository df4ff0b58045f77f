#include "server/query/stats.h"

#include <utility>

#include "base/status_macros.h"

namespace ingot {

absl::Status GetStats(Hub& hub, QueryCache& cache, const v1::GetStatsRequest& request,
                      v1::GetStatsResponse& response) {
  RETURN_IF_ERROR(hub.Find(request.domain()).status());
  // Readers may see fewer tags, so they have counts of their own.
  QueryCache::Counts& counts =
      cache.CountsOf(request.domain(), hub.caller().SeesSensitive(request.domain()));
  // Before the read begins, so that the counts are never ahead of it.
  const absl::MutexLock lock(&counts.mutex);
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<CompiledTag> tags, CompileTags(hub, txn, txn.schema()));
    std::optional<Census> census = std::exchange(counts.census, std::nullopt);
    if (census && census->CanFollow(txn, tags)) {
      RETURN_IF_ERROR(census->Follow(txn, tags));
    } else {
      ASSIGN_OR_RETURN(census, Census::Take(txn, tags));
    }
    census->Show(txn.schema(), tags, response);
    counts.census = std::move(census);
    RETURN_IF_ERROR(counts.activity.Follow(txn));
    counts.activity.Show(response);
    response.set_sequence(txn.sequence());
    response.set_quarantined(txn.head().quarantined);
    response.set_reviews(txn.head().reviews);
    return absl::OkStatus();
  });
}

}  // namespace ingot
