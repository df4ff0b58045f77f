// A write to an entity that has a record.
#include <utility>

#include "absl/algorithm/container.h"
#include "base/status_macros.h"
#include "server/hub/incorporation_steps.h"
#include "server/hub/outranked.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"
#include "server/record/survive.h"

namespace ingot {

absl::StatusOr<Result> Incorporation::Update() {
  Record& record = *known_.record;
  Entity& entity = *known_.entity;
  const Result unchanged = ResultOn(&record, IsLate() ? v1::OUTCOME_STALE : v1::OUTCOME_UNCHANGED);
  Entity before = entity;
  if (!Apply(record.golden, entity)) {
    entity = std::move(before);
    return unchanged;
  }
  Golden after = Compute(schema_, record);
  Diff diff = Compare(record.golden, after, write_.Replaced());
  if (diff.empty() && SameValues(before, entity)) {
    txn_.Save(record);  // Its times have moved on.
    return unchanged;
  }
  if (MaybeProblem problem = objections_.ToChange(record, entity, after, v1::APPROVAL_UPDATE)) {
    entity = std::move(before);
    return RefusedOn(&record, *std::move(problem));
  }
  const bool made_version = txn_.Revise(record, std::move(after), std::move(diff), Author());
  NoteIfOutranked(txn_, record, before, entity, made_version);
  if (SameValues(before, entity, [&](FieldNumber field) { return txn_.model()->Matches(field); })) {
    return ResultOn(&record, v1::OUTCOME_UPDATED);
  }

  auto [features, learned] = txn_.model()->TraitsOf(entity);
  txn_.index().Refile(entity.number, rules_.PostingsOf(before),
                      rules_.PostingsOf(entity, features));
  RETURN_IF_ERROR(CloseSettledReviews(txn_, record));
  if (!record.active()) return ResultOn(&record, v1::OUTCOME_UPDATED);
  txn_.HoldInMatcher(entity, std::move(learned));
  ASSIGN_OR_RETURN(Clashes clashes, FileClashes(txn_, record, entity, features));
  // A disagreement that was there before is in review already, or a steward has accepted it.
  const auto changed = [&](const Field* field) {
    return before.ValuesOf(*field) != entity.ValuesOf(*field);
  };
  std::string notice;
  if (absl::c_any_of(rules_.must_agree(), changed)) {
    notice = FileDisagreement(txn_, record, entity);
  }
  return ResultOn(&record, v1::OUTCOME_UPDATED, notice.empty() ? clashes.notice : notice);
}

absl::StatusOr<Result> Incorporation::Delete() {
  Record& record = *known_.record;
  Entity& entity = *known_.entity;
  ASSIGN_OR_RETURN(MaybeProblem problem, objections_.ToLeaving(hub_, record));
  if (problem) return RefusedOn(&record, *std::move(problem));
  txn_.index().Refile(entity.number, rules_.PostingsOf(entity), {});
  txn_.DropFromMatcher(entity.number);
  Apply(record.golden, entity);
  entity.linked = false;
  RETURN_IF_ERROR(Recompute(txn_, record, Author()));
  return ResultOn(&record, v1::OUTCOME_DELETED);
}

}  // namespace ingot
