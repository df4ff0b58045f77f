// Stewards join records and part them.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The RPCs of these names.
absl::Status Merge(Hub& hub, const v1::MergeRequest& request, v1::MergeResponse& response);
absl::Status Unmerge(Hub& hub, const v1::UnmergeRequest& request, v1::UnmergeResponse& response);
absl::Status Unlink(Hub& hub, const v1::UnlinkRequest& request, v1::UnlinkResponse& response);

// Splits the record's latest merge, parts nothing, and gives the other record.
absl::StatusOr<Record*> TakeBackMerge(Transaction& txn, Record& record,
                                      const v1::Decision& decision);

// From now on no rule joins the two, or files them for review.
absl::Status PartForGood(Transaction& txn, Record& record, const Record& other,
                         const v1::Decision& decision);

}  // namespace ingot
