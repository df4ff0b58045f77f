#include "server/hub/incorporation.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/incorporation_steps.h"
#include "server/hub/quarantine.h"
#include "server/record/apply.h"

namespace ingot {
namespace {

// As `expected_version`: the entity must be linked already.
constexpr int64_t kAnyVersion = -1;

}  // namespace

Result ResultOn(const Record* record, v1::Outcome outcome, std::string notice) {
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

absl::StatusOr<Result> Incorporation::Run() {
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

std::optional<Result> Incorporation::Conflict(const Record* record) const {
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
bool Incorporation::NamesRecord() const {
  return !conditions_.record.empty() && !ruling_.create && ruling_.link_to == 0;
}

bool Incorporation::IsLate() const {
  return known_.entity && conditions_.moment < known_.entity->latest;
}

// The entity before a write that gives it a record. One that was deleted holds no values.
Entity Incorporation::Blank() const {
  return known_.entity ? *known_.entity : Entity{.source = write_.source, .id = write_.id};
}

bool Incorporation::Apply(const Golden& shown, Entity& entity) const {
  const Terms terms{conditions_.moment, conditions_.mode == v1::WRITE_MODE_REPLACE, source_.sends(),
                    HasEntries(txn_, write_.source, write_.id)};
  return conditions_.mode == v1::WRITE_MODE_FILL
             ? ApplyWrite(schema_, OnlyGaps(schema_, write_, shown), terms, shown, entity)
             : ApplyWrite(schema_, write_, terms, shown, entity);
}

Authorship Incorporation::Author() const {
  if (!ruling_.actor.empty()) return {Action::kResolve, ruling_.actor, ruling_.reason};
  return {write_.deletes() ? Action::kDelete : Action::kWrite,
          absl::StrCat(write_.source, ":", write_.id)};
}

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
