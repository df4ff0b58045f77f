#include "server/hub/incorporation.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/named_record.h"
#include "server/hub/objections.h"
#include "server/hub/outranked.h"
#include "server/hub/quarantine.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"
#include "server/hub/scored_links.h"
#include "server/hub/search.h"
#include "server/record/apply.h"
#include "server/record/survive.h"

namespace ingot {
namespace {

// As `expected_version`: the entity must be linked already.
constexpr int64_t kAnyVersion = -1;

Result ResultOn(const Record* record, v1::Outcome outcome, std::string notice = "") {
  if (record == nullptr || record->version == 0)
    return {.outcome = outcome, .notice = std::move(notice)};
  return {outcome, record->number, record->version, std::move(notice)};
}

Result RefusedOn(const Record* record, Problem problem) {
  Result result = ResultOn(record, v1::OUTCOME_QUARANTINED);
  result.problem = std::move(problem);
  return result;
}

Result RefusedFor(const Record* own, NamedRecord named) {
  Result result = RefusedOn(own, *std::move(named.problem));
  if (named.record != nullptr) result.candidates = {named.record->number};
  return result;
}

class Incorporation {
 public:
  Incorporation(Hub& hub, Transaction& txn, const Write& write, const Conditions& conditions)
      : hub_(hub),
        txn_(txn),
        schema_(txn.schema()),
        rules_(txn.rules()),
        write_(write),
        source_(*schema_.FindSource(write.source)),
        conditions_(conditions),
        ruling_(conditions.ruling),
        objections_(txn, write, source_, ruling_.approved) {}

  absl::StatusOr<Result> Run() {
    ASSIGN_OR_RETURN(known_, txn_.FindEntity(write_.source, write_.id));
    const bool linked = known_.linked();
    if (linked || write_.deletes()) {
      if (auto conflict = Conflict(linked ? known_.record : nullptr)) return *std::move(conflict);
      if (conditions_.mode == v1::WRITE_MODE_INSERT_ONLY) {
        return ResultOn(known_.record, v1::OUTCOME_SKIPPED);
      }
    }
    if (linked && NamesRecord()) {
      ASSIGN_OR_RETURN(NamedRecord named,
                       FindNamedRecord(txn_, conditions_.record, *known_.entity, known_.record));
      if (named.problem) return RefusedFor(known_.record, std::move(named));
    }
    if (!write_.deletes()) return linked ? Update() : Arrive();
    if (!linked) return RememberDelete();
    // A late delete takes back only what is older than it.
    return IsLate() ? Update() : Delete();
  }

 private:
  // An entity that has a record.

  absl::StatusOr<Result> Update() {
    Record& record = *known_.record;
    Entity& entity = *known_.entity;
    const Result unchanged =
        ResultOn(&record, IsLate() ? v1::OUTCOME_STALE : v1::OUTCOME_UNCHANGED);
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
    if (SameValues(before, entity,
                   [&](FieldNumber field) { return txn_.model()->Matches(field); })) {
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

  absl::StatusOr<Result> Delete() {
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

  // An entity that has none: it is new, or was deleted.

  Result RememberDelete() {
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

  absl::StatusOr<Result> Arrive() {
    Entity entity = Blank();
    if (!Apply(Golden(), entity)) return ResultOn(known_.record, v1::OUTCOME_STALE);
    if (MaybeProblem problem = rules_.CheckSize(entity))
      return Result::Refused(*std::move(problem));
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
      for (const Hit& hit : found.hits)
        KeepApart(entity, *hit.record, ruling_.actor, ruling_.reason);
      ASSIGN_OR_RETURN(found, search.Run());
    }
    ASSIGN_OR_RETURN(Result result, Follow(std::move(entity), found));
    if (result.notice.empty()) result.notice = notice;
    return result;
  }

  absl::StatusOr<Result> Follow(Entity entity, const Found& found) {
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

  absl::StatusOr<Result> JoinMatch(Entity entity, const Found& found) {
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
    if (result.outcome == v1::OUTCOME_LINKED &&
        record.golden.links.size() == limits::kCrowdedLinks &&
        FileReview(txn_, v1::REVIEW_KIND_CROWDED, DescribePass(txn_, *found.pass), record.number,
                   0)) {
      result.notice = absl::StrCat("rule ", found.pass->rule + 1, " has grown its record to ",
                                   limits::kCrowdedLinks,
                                   " entities; filed for review. If they "
                                   "share a stand-in value, put it under `ignore`");
    }
    return result;
  }

  absl::StatusOr<Result> JoinNamed(Entity entity) {
    ASSIGN_OR_RETURN(NamedRecord named,
                     FindNamedRecord(txn_, conditions_.record, entity, /*own=*/nullptr));
    if (named.problem) return RefusedFor(nullptr, std::move(named));
    if (conditions_.mode == v1::WRITE_MODE_INSERT_ONLY) {
      return ResultOn(named.record, v1::OUTCOME_SKIPPED);
    }
    return Join(*named.record, std::move(entity), {.how = Link::How::kNamed});
  }

  absl::StatusOr<Result> Join(Record& record, Entity entity, Link link) {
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

  absl::StatusOr<Result> Create(Entity entity, const Found& found) {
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
      FileReview(txn_, v1::REVIEW_KIND_POSSIBLE_MATCH, DescribePass(txn_, *found.pass),
                 result.record, hit.record->number);
    }
    if (!found.hits.empty()) result.notice = ReviewNotice(found);
    return result;
  }

  // Links `entity` to `target`, or to a new record if that is null, unless something objects.
  // known_ is then the linked entity.
  Result Settle(Record* target, Entity entity, Link link) {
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
    MaybeProblem problem = objections_.ToChange(trial, tried, after,
                                                joins ? v1::APPROVAL_UPDATE : v1::APPROVAL_CREATE);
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

  // Small parts.

  std::optional<Result> Conflict(const Record* record) const {
    if (conditions_.expected_version == kAnyVersion) {
      if (known_.linked()) return std::nullopt;
      return ResultOn(nullptr, v1::OUTCOME_CONFLICT, "the entity has no record");
    }
    const int64_t version = record == nullptr ? 0 : record->version;
    if (conditions_.expected_version.value_or(version) == version) return std::nullopt;
    return ResultOn(record, v1::OUTCOME_CONFLICT,
                    absl::StrCat("expected version ", *conditions_.expected_version, ", but ",
                                 version == 0 ? "the entity has no record"
                                              : absl::StrCat("the record is at ", version)));
  }

  // A steward who places the entity overrules its source.
  bool NamesRecord() const {
    return !conditions_.record.empty() && !ruling_.create && ruling_.link_to == 0;
  }

  bool IsLate() const { return known_.entity && conditions_.moment < known_.entity->latest; }

  // The entity before a write that gives it a record. One that was deleted holds no values.
  Entity Blank() const {
    return known_.entity ? *known_.entity : Entity{.source = write_.source, .id = write_.id};
  }

  bool Apply(const Golden& shown, Entity& entity) const {
    const Terms terms{conditions_.moment, conditions_.mode == v1::WRITE_MODE_REPLACE,
                      source_.sends(), HasEntries(txn_, write_.source, write_.id)};
    return conditions_.mode == v1::WRITE_MODE_FILL
               ? ApplyWrite(schema_, OnlyGaps(schema_, write_, shown), terms, shown, entity)
               : ApplyWrite(schema_, write_, terms, shown, entity);
  }

  Authorship Author() const {
    if (!ruling_.actor.empty()) return {Action::kResolve, ruling_.actor, ruling_.reason};
    return {write_.deletes() ? Action::kDelete : Action::kWrite,
            absl::StrCat(write_.source, ":", write_.id)};
  }

  Hub& hub_;
  Transaction& txn_;
  const Schema& schema_;
  const Rules& rules_;
  const Write& write_;
  const v1::Source& source_;
  const Conditions& conditions_;
  const Ruling& ruling_;
  const Objections objections_;
  Placed known_;
  Traits traits_;  // Of an entity that is looking for a record.
};

}  // namespace

Result Result::Refused(Problem problem) { return RefusedOn(nullptr, std::move(problem)); }

std::optional<Traits> Foresee(const CompiledModel& model, const Write& write) {
  if (write.deletes() || !model.schema->references().empty()) return std::nullopt;
  Entity entity;
  ApplyWrite(*model.schema, write, {.moment = {0, 0}}, Golden(), entity);
  if (model.rules->CheckSize(entity)) return std::nullopt;
  return model.TraitsOf(entity);
}

absl::StatusOr<Result> Incorporate(Hub& hub, Transaction& txn, const Write& write,
                                   const Conditions& conditions) {
  return Incorporation(hub, txn, write, conditions).Run();
}

}  // namespace ingot
