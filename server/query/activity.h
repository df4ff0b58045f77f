// How many versions a domain made over time, kept up from the log.
#pragma once

#include <cstdint>
#include <map>

#include "absl/status/status.h"
#include "ingot/v1/query_service.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Not thread-safe.
class ActivityTally {
 public:
  // Takes in what `txn` sees and it has not.
  absl::Status Follow(const Transaction& txn);
  void Show(v1::GetStatsResponse& stats) const;

 private:
  struct Period {
    int64_t created = 0;
    int64_t updated = 0;
    int64_t ended = 0;
    int64_t merged = 0;
  };

  void Count(const LogEntry& entry);
  void Coarsen();

  uint64_t sequence_ = 0;
  uint64_t rewrites_ = 0;
  size_t step_ = 0;                    // Which of the lengths a period has.
  std::map<int64_t, Period> periods_;  // By their start, in seconds since 1970.
};

}  // namespace ingot
