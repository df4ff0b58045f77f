// Undoing what a stand-in value has glued together.
#pragma once

#include "absl/status/statusor.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// If `record` is under review as crowded, and only rules made it, splits it into the parts that
// today's rules still hold together. The part of its oldest entity keeps the id. Gives how many
// parts left.
absl::StatusOr<int64_t> SplitCrowd(Transaction& txn, Record& record, const v1::Decision& decision);

}  // namespace ingot
