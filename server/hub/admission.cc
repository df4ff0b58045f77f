#include "server/hub/admission.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/blocks.h"
#include "server/hub/supersede.h"
#include "server/model/evolution.h"
#include "server/model/scalar.h"

namespace ingot {
namespace {

bool WasTakenIn(v1::Outcome outcome) {
  return outcome != v1::OUTCOME_QUARANTINED && outcome != v1::OUTCOME_SKIPPED &&
         outcome != v1::OUTCOME_CONFLICT;
}

}  // namespace

Admission::Admission(Hub& hub, Transaction& txn) : hub_(hub), txn_(txn) {
  const std::string& domain = txn.schema().domain();
  awaited_elsewhere_ = absl::c_any_of(DomainsReferringTo(hub, domain),
                                      [&](const std::string& name) { return name != domain; });
}

absl::StatusOr<Result> Admission::Admit(const v1::Entity& entity, const Delivery& delivery,
                                        const CheckedWrite& checked,
                                        const CompiledModel* checked_under, Traits* foreseen) {
  const Nanos arrival = txn_.NextArrival();
  Conditions conditions{.mode = delivery.mode, .moment = {arrival, arrival}};
  if (entity.has_expected_version()) conditions.expected_version = entity.expected_version();
  const bool current = checked_under == txn_.model().get();
  if (current) conditions.foreseen = foreseen;
  ASSIGN_OR_RETURN(Attempt attempt, Try(entity, delivery.defaults, current ? &checked : nullptr,
                                        std::move(conditions)));
  if (!attempt.result.problem) {
    RETURN_IF_ERROR(ReleaseDue());
    return std::move(attempt.result);
  }
  QuarantineEntry entry{.entity = entity,
                        .mode = std::max(delivery.mode, v1::WRITE_MODE_MERGE),
                        .load_time = delivery.defaults.time,
                        .arrival = arrival,
                        .origin = std::string(delivery.origin)};
  if (entity.source().empty()) entry.entity.set_source(std::string(delivery.defaults.source));
  ASSIGN_OR_RETURN(const bool withheld, WithholdIfBlocked(txn_, entry.entity));
  if (withheld) attempt.result.problem->detail = entry.entity.unreadable().reason();
  return Conclude(std::move(attempt), std::move(entry));
}

absl::StatusOr<Result> Admission::Retry(QuarantineEntry entry, Ruling ruling) {
  ASSIGN_OR_RETURN(Result result, RetryAlone(std::move(entry), std::move(ruling)));
  RETURN_IF_ERROR(ReleaseDue());
  return result;
}

absl::Status Admission::Release(EntityName target) {
  due_.push_back(std::move(target));
  return ReleaseDue();
}

absl::StatusOr<Admission::Attempt> Admission::Try(const v1::Entity& entity,
                                                  const WriteDefaults& defaults,
                                                  const CheckedWrite* checked,
                                                  Conditions conditions) {
  ASSIGN_OR_RETURN(const bool blocked, IsBlocked(txn_, entity, defaults.source));
  if (blocked) {
    return Attempt{
        {.outcome = v1::OUTCOME_SKIPPED,
         .notice = "it was erased, and is blocked until a steward runs `ingot unblock`"}};
  }
  std::optional<CheckedWrite> fresh;
  if (checked == nullptr) checked = &fresh.emplace(ReadWrite(txn_.schema(), entity, defaults));
  if (const Write* write = std::get_if<Write>(checked)) {
    return TryWrite(entity, *write, std::move(conditions));
  }
  const auto& problem = std::get<Problem>(*checked);
  if (problem.cause == v1::CAUSE_UNKNOWN_FIELD) {
    const std::vector<std::string> gains = FieldsToGain(txn_.schema(), entity);
    if (!gains.empty()) return TryWidened(entity, defaults, gains, std::move(conditions));
  }
  return Attempt{Result::Refused(problem)};
}

// An open model keeps the new fields only if the entity goes in.
absl::StatusOr<Admission::Attempt> Admission::TryWidened(const v1::Entity& entity,
                                                         const WriteDefaults& defaults,
                                                         const std::vector<std::string>& gains,
                                                         Conditions conditions) {
  if (txn_.schema().all().size() + gains.size() > limits::kModelFields) {
    return Attempt{Result::Refused(
        MakeProblem(v1::CAUSE_LIMIT_EXCEEDED, absl::StrJoin(gains, ", "), "",
                    absl::StrCat("cannot be added to the model, which may have ",
                                 limits::kModelFields, " fields; drop some from it first")))};
  }
  const std::shared_ptr<const CompiledModel> narrow = txn_.model();
  FieldNumber next_field = txn_.head().next_field;
  auto wide = CompiledModel::From(Widen(txn_.schema().model(), gains, next_field), txn_.hasher());
  if (!wide.ok()) {
    return Attempt{Result::Refused(
        MakeProblem(v1::CAUSE_UNKNOWN_FIELD, absl::StrJoin(gains, ", "), "",
                    absl::StrCat("cannot be added to the model: ", wide.status().message())))};
  }
  txn_.UseModel(*std::move(wide));
  ASSIGN_OR_RETURN(Attempt attempt, Try(entity, defaults, nullptr, std::move(conditions)));
  if (WasTakenIn(attempt.result.outcome)) {
    txn_.head().next_field = next_field;
  } else {
    txn_.RevertModel(narrow);
  }
  return attempt;
}

absl::StatusOr<Admission::Attempt> Admission::TryWrite(const v1::Entity& entity, const Write& write,
                                                       Conditions conditions) {
  if (write.time) {
    if (*write.time > txn_.now() + absl::ToInt64Nanoseconds(absl::Hours(limits::kFutureHours))) {
      return Attempt{Result::Refused(
          MakeProblem(v1::CAUSE_FIELD_FORMAT_ERROR, "_time", ScalarText(entity.time()).value_or(""),
                      "is more than a day ahead; check the source's clock and time zone"))};
    }
    conditions.moment.time = *write.time;
  }
  conditions.record = entity.record();

  Attempt attempt;
  std::optional<Write> resolved;
  if (!txn_.schema().references().empty()) {
    const EntityName self{txn_.schema().domain(), write.source, write.id};
    const auto find = [&](const Field& field,
                          const std::string& id) -> absl::StatusOr<EntityNumber> {
      attempt.awaited = TargetOf(field, write.source, id);
      ASSIGN_OR_RETURN(const EntityNumber target, FindTarget(hub_, txn_, *attempt.awaited));
      return target != 0 ? target : ReserveIfCycle(*attempt.awaited, self);
    };
    ASSIGN_OR_RETURN(MaybeProblem problem,
                     ResolveReferences(txn_.schema(), resolved.emplace(write), find));
    if (!problem || problem->cause != v1::CAUSE_REFERENCE_UNKNOWN) attempt.awaited.reset();
    if (problem) return Attempt{Result::Refused(*std::move(problem)), std::move(attempt.awaited)};
  }
  ASSIGN_OR_RETURN(attempt.result,
                   Incorporate(hub_, txn_, resolved ? *resolved : write, conditions));
  RETURN_IF_ERROR(AfterIntake(entity, write, conditions, attempt.result.outcome));
  return attempt;
}

// Entities that refer to themselves or each other would wait for ever. So a target that waits,
// in the end, for `self` gets its number ahead of its arrival.
absl::StatusOr<EntityNumber> Admission::ReserveIfCycle(const EntityName& target,
                                                       const EntityName& self) {
  if (target.domain != self.domain) return 0;
  if (target != self) {
    ASSIGN_OR_RETURN(const auto waiting, EntriesAwaiting(txn_, self));
    if (waiting.empty()) return 0;
  }
  std::vector<EntityName> chain = {target};
  for (size_t i = 0; chain[i] != self; ++i) {
    ASSIGN_OR_RETURN(const auto entries, EntriesOf(txn_, chain[i].source, chain[i].id));
    for (const QuarantineEntry& entry : entries) {
      if (entry.awaited && entry.awaited->domain == self.domain &&
          !absl::c_linear_search(chain, *entry.awaited)) {
        chain.push_back(*entry.awaited);
      }
    }
    if (i + 1 == chain.size() || i == limits::kReferenceCycle) return 0;
  }
  ASSIGN_OR_RETURN(const Placed placed, txn_.FindEntity(target.source, target.id));
  if (placed.entity != nullptr) return placed.entity->number;
  return txn_.Insert(txn_.NewRecord(), {.source = target.source, .id = target.id}).number;
}

absl::Status Admission::AfterIntake(const v1::Entity& entity, const Write& write,
                                    const Conditions& conditions, v1::Outcome outcome) {
  if (!WasTakenIn(outcome)) return absl::OkStatus();
  if (txn_.head().quarantined > 0) {
    ASSIGN_OR_RETURN(const auto entries, EntriesOf(txn_, write.source, write.id));
    for (const QuarantineEntry& entry : entries) {
      if (Supersedes(txn_.schema(), entity, conditions.mode, conditions.moment, entry)) {
        CloseEntry(txn_, entry);
      }
    }
  }
  if (outcome == v1::OUTCOME_CREATED || outcome == v1::OUTCOME_LINKED) {
    if (txn_.head().waiting > 0) due_.push_back({txn_.schema().domain(), write.source, write.id});
    if (awaited_elsewhere_) arrivals_.push_back({txn_.schema().domain(), write.source, write.id});
  }
  return absl::OkStatus();
}

absl::StatusOr<Result> Admission::Conclude(Attempt attempt, QuarantineEntry entry) {
  if (attempt.result.problem) {
    entry.problem = *attempt.result.problem;
    entry.candidates = attempt.result.candidates;
    entry.awaited = std::move(attempt.awaited);
    ASSIGN_OR_RETURN(attempt.result.entry, FileEntry(txn_, std::move(entry)));
  }
  return std::move(attempt.result);
}

absl::StatusOr<Result> Admission::RetryAlone(QuarantineEntry entry, Ruling ruling) {
  entry.approved = ruling.approved |= entry.approved;
  // A steward who places an entity has settled what its mode only guessed at.
  const bool placed = ruling.create || ruling.link_to != 0;
  const bool guesses =
      entry.mode == v1::WRITE_MODE_INSERT_ONLY || entry.mode == v1::WRITE_MODE_UPDATE_ONLY;
  Conditions conditions{.mode = placed && guesses ? v1::WRITE_MODE_MERGE : entry.mode,
                        .moment = {entry.arrival, entry.arrival},
                        .ruling = std::move(ruling)};
  ASSIGN_OR_RETURN(Attempt attempt,
                   Try(entry.entity, {.time = entry.load_time}, nullptr, std::move(conditions)));
  return Conclude(std::move(attempt), std::move(entry));
}

absl::Status Admission::ReleaseDue() {
  for (; !due_.empty(); due_.pop_front()) {
    ASSIGN_OR_RETURN(const auto waiting, EntriesAwaiting(txn_, due_.front()));
    for (const QuarantineEntry& listed : waiting) {
      // One that went in before it may have closed it.
      absl::StatusOr<QuarantineEntry> entry = LoadEntry(txn_, listed.number);
      if (absl::IsNotFound(entry.status())) continue;
      RETURN_IF_ERROR(entry.status());
      CloseEntry(txn_, *entry);
      RETURN_IF_ERROR(RetryAlone(*std::move(entry), {}).status());
    }
  }
  return absl::OkStatus();
}

}  // namespace ingot
