#include "server/steward/decision.h"

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"

namespace ingot {

absl::Status Decide(Hub& hub, const std::string& domain, const v1::Decision& decision,
                    absl::FunctionRef<absl::Status(Transaction&)> work) {
  if (decision.actor().size() > limits::kNameBytes ||
      decision.reason().size() > limits::kReasonBytes) {
    return absl::InvalidArgumentError(absl::StrCat("keep the actor within ", limits::kNameBytes,
                                                   " bytes, and the reason within ",
                                                   limits::kReasonBytes));
  }
  ASSIGN_OR_RETURN(Domain * found, hub.Find(domain));
  if (!decision.dry_run()) return hub.Write(domain, work);
  RETURN_IF_ERROR(found->ledger().LoadIndex().status());
  return hub.Read(domain, work);
}

std::string ActorOf(const v1::Decision& decision) {
  return decision.actor().empty() ? "steward" : decision.actor();
}

Authorship AuthorOf(Action action, const v1::Decision& decision, RecordNumber other) {
  return {action, ActorOf(decision), decision.reason(), other};
}

Link LinkBy(Transaction& txn, const v1::Decision& decision, Link::How how, const Record& record) {
  return {.how = how,
          .time = txn.now(),
          .origin = record.number,
          .actor = ActorOf(decision),
          .reason = decision.reason()};
}

absl::Status CheckVersion(const v1::Decision& decision, const Record& record) {
  if (!decision.has_expected_version() || decision.expected_version() == record.version) {
    return absl::OkStatus();
  }
  return absl::AbortedError(absl::StrCat("expected version ", decision.expected_version(),
                                         ", but the record is at ", record.version,
                                         "; look at it again"));
}

v1::Decision ForOther(const v1::Decision& decision) {
  v1::Decision other;
  if (decision.has_expected_other_version()) {
    other.set_expected_version(decision.expected_other_version());
  }
  return other;
}

absl::Status CheckActive(const Record& record, absl::string_view ref) {
  if (record.active()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the record of ", ref, " is end-dated; ",
      record.ended_by_steward ? "restore it first" : "all of its entities have been deleted"));
}

absl::StatusOr<Record*> FindActive(Transaction& txn, absl::string_view ref,
                                   const v1::Decision& decision) {
  ASSIGN_OR_RETURN(Record * record, FindRecord(txn, ref));
  RETURN_IF_ERROR(CheckVersion(decision, *record));
  RETURN_IF_ERROR(CheckActive(*record, ref));
  return record;
}

}  // namespace ingot
