// Learned scores, taken apart for people.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "ingot/v1/explanation.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The linked entities of a record, but for `except`.
std::vector<const Entity*> LinksOf(const Record& record, const Entity* except = nullptr);

// How two groups of entities, neither empty, score. The model must have learned matching.
absl::Status ShowScore(Transaction& txn, const std::vector<const Entity*>& ours,
                       const std::vector<const Entity*>& theirs, v1::Score& out);

}  // namespace ingot
