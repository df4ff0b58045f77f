// Takes a footprint out of its domain: the records, and every trace of them in what stays.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/erasure/footprint.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The stored intent. Each of its steps can be done again, so it needs no cursor.
struct Erasure {
  uint64_t number = 0;
  Footprint footprint;
  Authorship authorship;    // Its action is kErase or kPrune.
  bool is_removed = false;  // Whether Remove is done, and only mentions are left.
};

// What is left of an entity in its erased record: its number, for the references that hold it.
inline Entity Nameless(EntityNumber number) {
  return {.number = number, .source = std::string(kStewardSource)};
}

// The erasures that are under way, oldest first.
absl::StatusOr<std::vector<Erasure>> LoadErasures(const Transaction& txn);
void CloseErasure(Transaction& txn, const Erasure& erasure);

// For the writer. A large removal takes several commits, which readers see all at once. A pruning
// is then over, and an erasure stays stored until it is closed.
absl::Status Remove(Transaction& txn, Erasure& erasure);

// Ends the removals that a crash cut short. It must come before any other write to the domain.
absl::Status FinishRemovals(Transaction& txn);

}  // namespace ingot
