// What learned matching does beyond linking the newcomer.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/hub/scored_search.h"
#include "server/ledger/transaction.h"

namespace ingot {

struct Aftermath {
  Record* record;      // Where the newcomer is in the end.
  std::string notice;  // For its writer, if there is anything to tell.
};

// Once the newcomer is in `record` as `choice` has it: moves out the entity that it displaces,
// merges the other records that it belongs to, and files the doubtful ones for review. `by` is the
// newcomer's name.
absl::StatusOr<Aftermath> FollowChoice(Transaction& txn, Record& record, const Choice& choice,
                                       const std::string& by);

// Merges two active records into the older, and gives that. Null if the result would be past a
// limit.
absl::StatusOr<Record*> MergeByScore(Transaction& txn, Record& a, Record& b, Tenths score,
                                     Authorship authorship);

}  // namespace ingot
