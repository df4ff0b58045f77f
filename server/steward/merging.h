// Joining records and parting them. Entities move whole, so nothing of either side is lost.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The RPCs of these names.
absl::Status Merge(Hub& hub, const v1::MergeRequest& request, v1::MergeResponse& response);
absl::Status Unmerge(Hub& hub, const v1::UnmergeRequest& request, v1::UnmergeResponse& response);
absl::Status Unlink(Hub& hub, const v1::UnlinkRequest& request, v1::UnlinkResponse& response);

// Merges two different, active records. `rule` is the one that decided, if one did.
// FailedPrecondition, with nothing changed, if the result would be past a limit.
absl::Status MergeRecords(Transaction& txn, Record& survivor, Record& other, Authorship authorship,
                          std::string rule = "");

// From now on no rule joins the two, or files them for review.
absl::Status PartForGood(Transaction& txn, Record& record, const Record& other);

}  // namespace ingot
