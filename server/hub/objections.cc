#include "server/hub/objections.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/references.h"
#include "server/record/constraints.h"
#include "server/record/sorted.h"

namespace ingot {

MaybeProblem Objections::ToChange(const Record& record, const Entity& entity, const Golden& after,
                                  v1::Approval kind) const {
  if (write_.deletes()) return NeedsApproval(v1::APPROVAL_DELETE);
  if (record.ended_by_steward) {
    return About(v1::CAUSE_RECORD_END_DATED,
                 "belongs to a record that a steward has ended; restore it, and resubmit this");
  }
  MaybeProblem problem = CheckRequired(txn_.schema(), record.golden, after);
  if (!problem) problem = CheckLimits(txn_.schema(), record, after);
  if (!problem) problem = txn_.rules().CheckSize(entity);
  return problem ? problem : NeedsApproval(kind);
}

absl::StatusOr<MaybeProblem> Objections::ToLeaving(Hub& hub, const Record& record) const {
  MaybeProblem problem = NeedsApproval(v1::APPROVAL_DELETE);
  if (problem || approved_ || !record.active() || record.golden.links.size() > 1) return problem;
  // Any reader of the domain may come to see the problem.
  ASSIGN_OR_RETURN(const auto referrer, FindReferrer(hub, txn_, record, Caller()));
  if (referrer) {
    problem = About(v1::CAUSE_REQUIRES_APPROVAL,
                    absl::StrCat("is the last entity of a record that ", *referrer,
                                 " refers to; change that, or approve the delete"));
  }
  return problem;
}

MaybeProblem Objections::NeedsApproval(v1::Approval kind) const {
  if (approved_) return std::nullopt;
  for (const std::string& name : source_.barred()) {
    const Field& field = *txn_.schema().Find(name);
    if (!write_.States(field)) continue;
    const auto* sent = FindSorted(write_.values, &Assignment::field, field.number);
    return MakeProblem(v1::CAUSE_REQUIRES_APPROVAL, name, sent == nullptr ? "" : sent->value,
                       absl::StrCat("may not come from ", write_.source,
                                    "; leave it out, or have a steward approve the write"));
  }
  if (!absl::c_linear_search(source_.approve(), kind)) return std::nullopt;
  const char* what = kind == v1::APPROVAL_CREATE   ? "create"
                     : kind == v1::APPROVAL_UPDATE ? "update"
                                                   : "delete";
  return About(v1::CAUSE_REQUIRES_APPROVAL,
               absl::StrCat("waits for a steward, who must approve each ", what, " from ",
                            write_.source, "; resubmit or reject it"));
}

Problem Objections::About(v1::Cause cause, absl::string_view detail) const {
  return MakeProblem(cause, "id", write_.id, detail);
}

}  // namespace ingot
