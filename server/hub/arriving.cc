// A write to an entity that has no record: it finds one, or makes one.
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/incorporation_steps.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"
#include "server/hub/scored_links.h"
#include "server/record/survive.h"

namespace ingot {

Result Incorporation::RememberDelete() {
  Result result = ResultOn(known_.record, IsLate() ? v1::OUTCOME_STALE : v1::OUTCOME_UNCHANGED);
  Entity entity = Blank();
  if (!Apply(Golden(), entity)) return result;
  if (known_.entity == nullptr) {
    txn_.Insert(txn_.NewRecord(), std::move(entity));
  } else {
    *known_.entity = std::move(entity);
    txn_.Save(*known_.record);
  }
  return result;
}

absl::StatusOr<Result> Incorporation::Arrive() {
  Entity entity = Blank();
  if (!Apply(Golden(), entity)) return ResultOn(known_.record, v1::OUTCOME_STALE);
  if (MaybeProblem problem = rules_.CheckSize(entity)) return Result::Refused(*std::move(problem));
  traits_ = conditions_.foreseen != nullptr && known_.entity == nullptr
                ? std::move(*conditions_.foreseen)
                : txn_.model()->TraitsOf(entity);
  if (ruling_.link_to != 0) {
    ASSIGN_OR_RETURN(Record * record, txn_.Load(ruling_.link_to));
    return Join(*record, std::move(entity), {.how = Link::How::kSteward});
  }
  if (NamesRecord()) return JoinNamed(std::move(entity));
  if (write_.op == v1::ENTITY_OP_CREATE) return Create(std::move(entity), {});

  Search search(txn_, entity, traits_.rules, /*own=*/nullptr);
  ASSIGN_OR_RETURN(Found found, search.Run());
  const std::string notice = search.notice();
  // One search stops at the first rule with a hit, and passes over those that are parted.
  while (ruling_.create && !found.hits.empty()) {
    for (const Hit& hit : found.hits) KeepApart(entity, *hit.record, ruling_.actor, ruling_.reason);
    ASSIGN_OR_RETURN(found, search.Run());
  }
  ASSIGN_OR_RETURN(Result result, Follow(std::move(entity), found));
  if (result.notice.empty()) result.notice = notice;
  return result;
}

absl::StatusOr<Result> Incorporation::Follow(Entity entity, const Found& found) {
  if (!found.hits.empty() && !found.review) return JoinMatch(std::move(entity), found);
  if (!found.hits.empty() || txn_.learned() == nullptr || ruling_.create) {
    return Create(std::move(entity), found);
  }
  ASSIGN_OR_RETURN(const Choice choice, ChooseByScore(txn_, entity, traits_.learned));
  const std::optional<Scored>& link = choice.link;
  if (link && conditions_.mode == v1::WRITE_MODE_INSERT_ONLY) {
    return ResultOn(link->record, v1::OUTCOME_SKIPPED);
  }
  ASSIGN_OR_RETURN(
      Result result,
      link ? Join(*link->record, std::move(entity),
                  {.how = Link::How::kLearned, .matched = link->entity, .score = link->score})
           : Create(std::move(entity), found));
  const bool settled =
      result.outcome == v1::OUTCOME_LINKED || result.outcome == v1::OUTCOME_CREATED;
  if (!settled || !choice.has_more()) return result;
  ASSIGN_OR_RETURN(Aftermath after,
                   FollowChoice(txn_, *known_.record, choice, known_.entity->Name()));
  return ResultOn(after.record, result.outcome, std::move(after.notice));
}

absl::StatusOr<Result> Incorporation::JoinMatch(Entity entity, const Found& found) {
  Record& record = *found.hits.front().record;
  if (conditions_.mode == v1::WRITE_MODE_INSERT_ONLY) {
    return ResultOn(found.hits.size() > 1 ? nullptr : &record, v1::OUTCOME_SKIPPED);
  }
  if (MaybeProblem problem = Ambiguity(schema_, entity, found)) {
    Result result = Result::Refused(*std::move(problem));
    result.candidates = found.records();
    return result;
  }

  ASSIGN_OR_RETURN(Result result, Join(record, std::move(entity),
                                       {.how = Link::How::kRule,
                                        .rule = found.pass->rule,
                                        .model_version = schema_.model().version(),
                                        .matched = found.hits.front().entity}));
  if (result.outcome == v1::OUTCOME_LINKED && record.golden.links.size() == limits::kCrowdedLinks &&
      FileReview(txn_, v1::REVIEW_KIND_CROWDED, DescribePass(txn_, *found.pass), record.number,
                 0)) {
    result.notice = absl::StrCat("rule ", found.pass->rule + 1, " has grown its record to ",
                                 limits::kCrowdedLinks,
                                 " entities; filed for review. If they "
                                 "share a stand-in value, put it under `ignore`");
  }
  return result;
}

absl::StatusOr<Result> Incorporation::JoinNamed(Entity entity) {
  ASSIGN_OR_RETURN(NamedRecord named,
                   FindNamedRecord(txn_, conditions_.record, entity, /*own=*/nullptr));
  if (named.problem) return RefusedFor(nullptr, std::move(named));
  if (conditions_.mode == v1::WRITE_MODE_INSERT_ONLY) {
    return ResultOn(named.record, v1::OUTCOME_SKIPPED);
  }
  return Join(*named.record, std::move(entity), {.how = Link::How::kNamed});
}

absl::StatusOr<Result> Incorporation::Join(Record& record, Entity entity, Link link) {
  if (auto conflict = Conflict(&record)) return *std::move(conflict);
  if (conditions_.mode == v1::WRITE_MODE_FILL) {
    entity = Blank();
    Apply(record.golden, entity);
    traits_ = txn_.model()->TraitsOf(entity);
  }
  const bool was_scored = link.how == Link::How::kLearned;
  Result result = Settle(&record, std::move(entity), std::move(link));
  if (result.problem) {
    result.candidates = {record.number};
    return result;
  }
  if (was_scored) return result;  // Its choice has dealt with all other records.
  ASSIGN_OR_RETURN(Clashes clashes, FileClashes(txn_, record, *known_.entity, traits_.rules));
  result.notice = std::move(clashes.notice);
  return result;
}

absl::StatusOr<Result> Incorporation::Create(Entity entity, const Found& found) {
  if (conditions_.mode == v1::WRITE_MODE_UPDATE_ONLY && !ruling_.create) {
    return ResultOn(nullptr, v1::OUTCOME_SKIPPED);
  }
  if (auto conflict = Conflict(nullptr)) return *std::move(conflict);
  // Its old record comes back, unless that lives on with others.
  Record* record = known_.record;
  if (record != nullptr && (record->active() || (record->ended_by_steward && ruling_.create))) {
    record = nullptr;
  }
  const bool restores = record != nullptr && record->version > 0;
  Result result = Settle(record, std::move(entity),
                         {.how = restores ? Link::How::kRestored : Link::How::kFirst});
  if (result.problem) return result;
  for (const Hit& hit : found.hits) {
    FileReview(txn_, v1::REVIEW_KIND_POSSIBLE_MATCH, DescribePass(txn_, *found.pass), result.record,
               hit.record->number);
  }
  if (!found.hits.empty()) result.notice = ReviewNotice(found);
  return result;
}

Result Incorporation::Settle(Record* target, Entity entity, Link link) {
  const bool joins = target != nullptr && target->active();
  Record fresh{.number = txn_.head().next_record};
  Record& trial = target == nullptr ? fresh : *target;
  const bool is_new = entity.number == 0;
  if (is_new) entity.number = txn_.head().next_entity;
  const EntityNumber number = entity.number;
  entity.linked = true;
  entity.link = std::move(link);
  entity.link.time = txn_.now();
  entity.link.origin = trial.number;
  entity.link.actor = ruling_.actor;
  entity.link.reason = ruling_.reason;

  std::optional<Entity> deleted;
  if (!is_new) deleted = known_.record->Remove(number);
  const Entity& tried = trial.Add(std::move(entity));
  Golden after = Compute(schema_, trial);
  MaybeProblem problem =
      objections_.ToChange(trial, tried, after, joins ? v1::APPROVAL_UPDATE : v1::APPROVAL_CREATE);
  entity = trial.Remove(number);
  if (problem) {
    if (deleted) known_.record->Add(*std::move(deleted));
    return Result::Refused(*std::move(problem));
  }

  if (is_new) {
    entity.number = 0;
  } else {
    txn_.Save(*known_.record);
    if (known_.record != target) NoteFormer(entity, *known_.record);
  }
  Record& record = target == nullptr ? txn_.NewRecord() : *target;
  known_ = {&record, &txn_.Insert(record, std::move(entity))};
  txn_.index().Refile(number, {}, rules_.PostingsOf(*known_.entity, traits_.rules));
  txn_.HoldInMatcher(*known_.entity, std::move(traits_.learned));
  Diff diff = Compare(record.golden, after, write_.Replaced());
  txn_.Revise(record, std::move(after), std::move(diff), Author());
  return ResultOn(&record, joins ? v1::OUTCOME_LINKED : v1::OUTCOME_CREATED);
}

}  // namespace ingot
