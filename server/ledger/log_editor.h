// Changes to committed entries of the log, for erasing and pruning.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "server/ledger/log.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Gathers edits, so that a block is rewritten once for many. Keeping each record's chain whole
// within a commit is the caller's job. Not thread-safe.
class LogEditor {
 public:
  explicit LogEditor(Transaction& txn) : txn_(txn) {}

  void Replace(const LogEntry& entry);
  // Leaves a hole, so that the other entries keep their sequences.
  void Drop(uint64_t sequence) { edits_[sequence].clear(); }

  size_t size() const { return edits_.size(); }
  // Moves the edits into the transaction.
  absl::Status Flush();

 private:
  Transaction& txn_;
  std::map<uint64_t, std::string> edits_;
};

}  // namespace ingot
