// Why an entity or a record does or does not match another record.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The RPCs of these names.
absl::Status Match(Hub& hub, const v1::MatchRequest& request, v1::MatchResponse& response);
absl::Status CompareRecords(Hub& hub, const v1::CompareRecordsRequest& request,
                            v1::CompareRecordsResponse& response);

// Fills in all of `out` but its record.
absl::Status ShowComparison(Transaction& txn, const Record& seeker, const Record& candidate,
                            v1::Candidate& out);

}  // namespace ingot
