// The record that a write names in `_record`, in place of matching.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/ledger/transaction.h"
#include "server/model/problem.h"

namespace ingot {

struct NamedRecord {
  Record* record = nullptr;  // Null if the id leads to none.
  MaybeProblem problem;      // Why the entity may not be in it.
};

// `own` is the record that `entity` is linked to, or null. A merged id leads to its survivor.
absl::StatusOr<NamedRecord> FindNamedRecord(Transaction& txn, absl::string_view id,
                                            const Entity& entity, const Record* own);

}  // namespace ingot
