// What all of a steward's decisions have in common.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Runs `work` on the domain's writer and commits it, or for a dry run throws it away. An error
// changes nothing.
absl::Status Decide(Hub& hub, const std::string& domain, const v1::Decision& decision,
                    absl::FunctionRef<absl::Status(Transaction&)> work);

std::string ActorOf(const v1::Decision& decision);
Authorship AuthorOf(Action action, const v1::Decision& decision, RecordNumber other = 0);

// The link of an entity that the decision moves to `record`.
Link LinkBy(Transaction& txn, const v1::Decision& decision, Link::How how, const Record& record);

// Aborted unless the record is at the version that the decision expects.
absl::Status CheckVersion(const v1::Decision& decision, const Record& record);

// What the decision expects of the other record of a pair, as a decision on that one.
v1::Decision ForOther(const v1::Decision& decision);

// FailedPrecondition unless the record, which the steward named as `ref`, is active.
absl::Status CheckActive(const Record& record, absl::string_view ref);

// FindRecord, then both checks.
absl::StatusOr<Record*> FindActive(Transaction& txn, absl::string_view ref,
                                   const v1::Decision& decision);

}  // namespace ingot
