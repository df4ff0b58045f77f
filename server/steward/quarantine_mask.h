// A quarantine entry as its caller may see it.
#pragma once

#include "absl/status/status.h"
#include "server/hub/quarantine.h"
#include "server/ledger/transaction.h"

namespace ingot {

// For a caller who sees no sensitive field, masks their values in the entity and in its problem.
// What the model has no place for may be such a value astray, so that is masked too: unknown
// fields, values of the wrong shape, and rows that could not be read.
absl::Status MaskEntry(const Transaction& txn, QuarantineEntry& entry);

}  // namespace ingot
