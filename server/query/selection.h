// The records that pass a filter, reached through indexes where they help.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/filter/filter.h"
#include "server/hub/hub.h"
#include "server/hub/past.h"
#include "server/query/query_cache.h"

namespace ingot {

// The transaction and the vantage must outlive it.
class Selection {
 public:
  // Only records that may hold each of `words`, at the start of one of theirs, need be visited.
  static absl::StatusOr<Selection> Of(Hub& hub, QueryCache& cache, Transaction& txn,
                                      const Vantage& vantage, absl::string_view filter,
                                      const std::vector<std::string>& words = {});

  bool indexed() const { return hints_.has_value(); }
  // Otherwise end-dated records pass only a filter that asks about their state.
  void IncludeEnded() { includes_ended_ = true; }

  // Oldest first, from `first` on.
  absl::Status ForEach(RecordNumber first, Vantage::Visitor visit) const;

 private:
  Selection(const Vantage& vantage, Filter filter, Hints hints)
      : vantage_(&vantage), filter_(std::move(filter)), hints_(std::move(hints)) {}

  const Vantage* vantage_;
  Filter filter_;
  Hints hints_;  // Sorted.
  bool includes_ended_ = false;
};

}  // namespace ingot
