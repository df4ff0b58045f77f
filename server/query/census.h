// Counts of a domain's records: taken in one scan, and then kept up from the log.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "ingot/v1/query_service.pb.h"
#include "server/hub/filters.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Not thread-safe.
class Census {
 public:
  // Counts all that `txn` sees, and which of the records have each of `tags`.
  static absl::StatusOr<Census> Take(const Transaction& txn, const std::vector<CompiledTag>& tags);

  // Whether Follow gives what Take would, and sooner. `tags` are compiled as they were for Take.
  bool CanFollow(const Transaction& txn, const std::vector<CompiledTag>& tags) const;
  // After an error it is of no use.
  absl::Status Follow(const Transaction& txn, const std::vector<CompiledTag>& tags);

  void Show(const Schema& schema, const std::vector<CompiledTag>& tags,
            v1::GetStatsResponse& stats) const;

 private:
  struct OfSource {
    int64_t entities = 0;
    int64_t records = 0;
    std::map<std::string, int64_t, std::less<>> shared_with;  // By each source that sorts later.
  };

  // `sign` is 1 to count an active or end-dated record, and -1 to take that back.
  void Count(const Schema& schema, const std::vector<CompiledTag>& tags, const Record& record,
             int sign);
  void CountLinks(const std::vector<std::string>& links, int sign);

  uint64_t sequence_ = 0;
  int64_t model_version_ = 0;
  uint64_t rewrites_ = 0;

  int64_t active_ = 0;
  int64_t ended_ = 0;
  int64_t merged_ = 0;
  int64_t duplicates_ = 0;
  int64_t with_duplicates_ = 0;
  std::map<std::string, OfSource, std::less<>> sources_;
  std::vector<int64_t> by_tag_;
  std::vector<int64_t> by_field_;
  // By field, the last Count that saw it, so that a record counts once whatever its items.
  std::vector<uint64_t> seen_in_;
  uint64_t counts_ = 0;
};

}  // namespace ingot
