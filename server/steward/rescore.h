// The learned half of Rematch: the whole domain is clustered at once, best pairs first, and the
// records are brought into line. What a rule or a steward has joined stays together.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The model must have learned matching. Commits as it goes, and adds to the response.
absl::Status Rescore(Transaction& txn, const v1::Decision& decision, v1::RematchResponse& response);

// Counts a merge or a review, and lists the pair if it is among the first.
void ReportPair(const Transaction& txn, RecordNumber a, std::string entity_a, RecordNumber b,
                std::string entity_b, std::string rule, bool review, v1::RematchResponse& response);

}  // namespace ingot
