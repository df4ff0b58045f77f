// Moving entities between records. They move whole, so nothing of either side is lost.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "server/ledger/transaction.h"

namespace ingot {

// What decided a merge. Neither is set if a person did.
struct Grounds {
  std::string rule;  // In a few words.
  std::optional<Tenths> score;
};

// Merges two different, active records. FailedPrecondition, with nothing changed, if the result
// would be past a limit.
absl::Status MergeRecords(Transaction& txn, Record& survivor, Record& other, Authorship authorship,
                          Grounds grounds = {});

// Both records are then the caller's to recompute.
void MoveEntity(Transaction& txn, EntityNumber number, Record& from, Record& to);

}  // namespace ingot
