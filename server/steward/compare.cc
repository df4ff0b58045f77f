#include "server/steward/compare.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/limits.h"
#include "base/masked.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/references.h"
#include "server/hub/scored_search.h"
#include "server/hub/search.h"
#include "server/learn/kind.h"
#include "server/match/similarity.h"
#include "server/record/apply.h"
#include "server/steward/scores.h"

namespace ingot {
namespace {

constexpr size_t kShownBytes = 100;

// Enough for two records of 300 entities. Past it, only pairs that share the rule's keys count.
constexpr size_t kMostPairs = 100'000;

// One entity's row for a pass.
struct Side {
  const Entity* entity;
  Row row;
};

std::vector<Side> SidesOf(const Rules& rules, const Pass& pass, Stance stance,
                          const Record& record) {
  std::vector<Side> sides;
  for (const Entity& entity : record.entities) {
    if (!entity.linked) continue;
    for (Row& row : rules.RowsOf(pass, stance, entity, /*partial=*/true))
      sides.push_back({&entity, std::move(row)});
  }
  return sides;
}

double ScoreOf(const Test& test, const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? 0 : Similarity(test.method, a, b);
}

// The pair of rows that comes nearest to passing a rule.
struct Nearest {
  void Consider(const Pass& tried, const Side& a, const Side& b) {
    std::pair<size_t, double> reached;
    for (size_t i = 0; i < tried.tests.size(); ++i) {
      const double score = ScoreOf(tried.tests[i], a.row[i], b.row[i]);
      reached.first += tried.tests[i].Accepts(score) ? 1 : 0;
      // Of pairs that score alike, the one with more values has more to show.
      reached.second += score + 1e-6 * (int{!a.row[i].empty()} + int{!b.row[i].empty()});
    }
    if (pass == nullptr || reached > nearness) *this = {&tried, a, b, reached};
  }

  const Pass* pass = nullptr;
  Side seeker;
  Side candidate;
  std::pair<size_t, double> nearness;  // The tests that hold, then the sum of their scores.
};

void ConsiderPass(const Rules& rules, const Pass& pass, const Record& seeker,
                  const Record& candidate, Nearest& nearest) {
  const std::vector<Side> ours = SidesOf(rules, pass, Stance::kSeeker, seeker);
  const std::vector<Side> theirs = SidesOf(rules, pass, Stance::kCandidate, candidate);
  if (ours.size() * theirs.size() <= kMostPairs) {
    for (const Side& a : ours) {
      for (const Side& b : theirs) nearest.Consider(pass, a, b);
    }
    return;
  }
  absl::flat_hash_map<IndexKey, std::vector<const Side*>> by_key;
  for (const Side& b : theirs) by_key[KeyOf(pass, b.row)].push_back(&b);
  nearest.Consider(pass, ours.front(), theirs.front());
  for (size_t i = 0; i < ours.size() && nearest.nearness.first < pass.tests.size(); ++i) {
    for (const Side* b : by_key[KeyOf(pass, ours[i].row)]) nearest.Consider(pass, ours[i], *b);
  }
}

void ShowTrial(const Transaction& txn, const Mask& mask, const Nearest& nearest,
               v1::RuleTrial& out) {
  const Pass& pass = *nearest.pass;
  out.set_rule(DescribePass(txn, pass));
  out.set_review(txn.rules().RuleOf(pass).review());
  out.set_holds(nearest.nearness.first == pass.tests.size());
  if (nearest.seeker.entity->number != 0) out.set_entity(nearest.seeker.entity->Name());
  out.set_other_entity(nearest.candidate.entity->Name());
  for (size_t i = 0; i < pass.tests.size(); ++i) {
    const Test& test = pass.tests[i];
    v1::ComparisonTrial& trial = *out.add_comparisons();
    v1::Comparison& comparison = *trial.mutable_comparison();
    comparison.set_field(test.seeker->path);
    if (test.candidate != test.seeker) comparison.set_other(test.candidate->path);
    comparison.set_method(test.method);
    comparison.set_threshold(test.threshold);
    const bool hidden = mask.Hides(*test.seeker) || mask.Hides(*test.candidate);
    const auto show = [&](const std::string& value) -> std::string {
      if (hidden && !value.empty()) return kMaskedText;
      // A reference's value is a number that means nothing outside the hub.
      return test.seeker->is_reference() && !value.empty() ? "(an entity)"
                                                           : Shorten(value, kShownBytes);
    };
    trial.set_value(show(nearest.seeker.row[i]));
    trial.set_other_value(show(nearest.candidate.row[i]));
    const double score = ScoreOf(test, nearest.seeker.row[i], nearest.candidate.row[i]);
    if (!hidden) trial.set_score(score);
    trial.set_holds(test.Accepts(score));
  }
}

void ShowObstacles(const Transaction& txn, const Mask& mask, const Record& seeker,
                   const Record& candidate, v1::Candidate& out) {
  if (!candidate.active() || (seeker.number != 0 && !seeker.active())) {
    out.add_obstacles("an end-dated record matches nothing");
  }
  if (const Parting* parting = Parted(seeker, candidate)) {
    out.add_obstacles(absl::StrCat(parting->actor, " has parted the two",
                                   parting->reason.empty() ? "" : ": ", parting->reason));
  }
  if (const Field* field = txn.rules().Disagreement(seeker.entities, candidate.entities)) {
    const auto values = [&](const Record& record) {
      return Shorten(absl::StrJoin(txn.rules().ValuesOf(*field, record.entities), ", "),
                     kShownBytes);
    };
    out.add_obstacles(absl::StrCat(
        "they must agree on ", field->path,
        field->is_reference() || mask.Hides(*field)
            ? ""
            : absl::StrCat(", but have ", values(seeker), " and ", values(candidate))));
  }
  if (const auto source = SharedSoleSource(txn.schema(), seeker, candidate); !source.empty()) {
    out.add_obstacles(absl::StrCat("both have an entity of ", source, ", which is one_per_record"));
  }
}

// The pairs of fields whose values matching may compare with each other.
std::vector<std::pair<const Field*, const Field*>> CrossedFields(const Transaction& txn) {
  std::vector<std::pair<const Field*, const Field*>> pairs;
  for (const Pass& pass : txn.rules().passes()) {
    for (const Test& test : pass.tests) pairs.emplace_back(test.seeker, test.candidate);
  }
  const auto& comparisons = txn.schema().model().match().learned().compare();
  for (const v1::Weights& ours : comparisons) {
    for (const v1::Weights& theirs : comparisons) {
      if (&ours != &theirs && !learn::MaySwap(static_cast<learn::Kind>(ours.kind()),
                                              static_cast<learn::Kind>(theirs.kind())))
        continue;
      for (const std::string& a : ours.fields()) {
        for (const std::string& b : theirs.fields()) {
          pairs.emplace_back(txn.schema().FindPath(a), txn.schema().FindPath(b));
        }
      }
    }
  }
  return pairs;
}

// A look-up by a value that is compared with a hidden one would be a way to test guesses.
absl::Status AllowSeeking(const Transaction& txn, const Entity& seeker) {
  const Mask mask = Mask::ForToday(txn.caller(), txn.schema());
  if (mask.empty()) return absl::OkStatus();
  for (const Field& field : txn.schema().all()) {
    if (!field.members.empty() || seeker.ValuesOf(field).empty()) continue;
    RETURN_IF_ERROR(mask.Allow("match on", field));
  }
  for (const auto& [ours, theirs] : CrossedFields(txn)) {
    if (seeker.ValuesOf(*ours).empty()) continue;
    RETURN_IF_ERROR(mask.Allow(absl::StrCat("match ", ours->path, " against"), *theirs));
  }
  return absl::OkStatus();
}

// A record that is not stored, with one entity that holds the request's values.
absl::StatusOr<Record> Seeker(Hub& hub, Transaction& txn, const v1::MatchRequest& request) {
  if (!request.source().empty() && txn.schema().FindSource(request.source()) == nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("the model has no source \"", request.source(), "\""));
  }
  CheckedWrite checked = ReadFields(txn.schema(), request.fields());
  if (const auto* bad = std::get_if<Problem>(&checked))
    return absl::InvalidArgumentError(bad->Message());
  auto& write = std::get<Write>(checked);
  const auto find = [&](const Field& field, const std::string& id) -> absl::StatusOr<EntityNumber> {
    RETURN_IF_ERROR(AllowLookUpIn(txn, field.target));
    return FindTarget(hub, txn, TargetOf(field, request.source(), id));
  };
  ASSIGN_OR_RETURN(MaybeProblem problem, ResolveReferences(txn.schema(), write, find));

  Record record;
  Entity& entity = record.Add({.source = request.source(), .linked = true});
  if (!problem) ApplyWrite(txn.schema(), write, {.moment = {0, 0}}, Golden(), entity);
  if (!problem) problem = txn.rules().CheckSize(entity);
  if (problem) return absl::InvalidArgumentError(problem->Message());
  RETURN_IF_ERROR(AllowSeeking(txn, entity));
  return record;
}

// Fills in what a write of `entity` would get, and gives the records to show beside it.
absl::StatusOr<std::vector<Record*>> Predict(Transaction& txn, const Entity& entity,
                                             v1::MatchResponse& response) {
  const Traits traits = txn.model()->TraitsOf(entity);
  Search search(txn, entity, traits.rules, /*own=*/nullptr);
  ASSIGN_OR_RETURN(Found found, search.Run());
  response.set_outcome(v1::OUTCOME_CREATED);
  response.set_notice(found.review ? ReviewNotice(found) : search.notice());
  const Record* linked = nullptr;
  if (found.hits.empty() && txn.learned() != nullptr) {
    ASSIGN_OR_RETURN(Choice choice, ChooseByScore(txn, entity, traits.learned));
    if (!choice.reviews.empty()) response.set_notice(ReviewNotice(choice.reviews.front()));
    if (choice.link) choice.merges.insert(choice.merges.begin(), *choice.link);
    for (const Scored& each : choice.merges) {
      if (linked == nullptr || each.record->number < linked->number) linked = each.record;
      found.hits.push_back({each.record, each.entity});
    }
    for (const Scored& each : choice.reviews) found.hits.push_back({each.record, each.entity});
    found.hits.resize(std::min(found.hits.size(), limits::kCandidates));
  } else if (!found.hits.empty() && !found.review) {
    if (const MaybeProblem problem = Ambiguity(txn.schema(), entity, found)) {
      response.set_outcome(v1::OUTCOME_QUARANTINED);
      ShowProblem(txn, *problem, found.records(), *response.mutable_problem());
    } else {
      linked = found.hits.front().record;
    }
  }
  if (linked != nullptr) {
    response.set_outcome(v1::OUTCOME_LINKED);
    response.set_record(IdOf(txn, linked->number));
  }
  return search.Neighbours(found);
}

}  // namespace

absl::Status Match(Hub& hub, const v1::MatchRequest& request, v1::MatchResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Record seeker, Seeker(hub, txn, request));
    ASSIGN_OR_RETURN(const std::vector<Record*> shown,
                     Predict(txn, seeker.entities.front(), response));
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    for (const Record* record : shown) {
      v1::Candidate& candidate = *response.add_candidates();
      presenter.ShowBriefly(*record, *candidate.mutable_record());
      RETURN_IF_ERROR(ShowComparison(txn, seeker, *record, candidate));
    }
    return absl::OkStatus();
  });
}

absl::Status CompareRecords(Hub& hub, const v1::CompareRecordsRequest& request,
                            v1::CompareRecordsResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Record* record, FindRecord(txn, request.ref()));
    ASSIGN_OR_RETURN(const Record* other, FindRecord(txn, request.other_ref()));
    if (record == other) {
      return absl::FailedPreconditionError(
          absl::StrCat(request.ref(), " and ", request.other_ref(),
                       " are one record; explain it to see what linked them"));
    }
    response.set_record(IdOf(txn, record->number));
    RETURN_IF_ERROR(ShowComparison(txn, *record, *other, *response.mutable_other()));
    return ShowRecord(hub, txn, *other, *response.mutable_other()->mutable_record());
  });
}

absl::Status ShowComparison(Transaction& txn, const Record& seeker, const Record& candidate,
                            v1::Candidate& out) {
  const Mask mask = Mask::ForToday(txn.caller(), txn.schema());
  ShowObstacles(txn, mask, seeker, candidate, out);
  std::vector<Nearest> by_rule(txn.schema().model().match().rules_size());
  for (const Pass& pass : txn.rules().passes()) {
    ConsiderPass(txn.rules(), pass, seeker, candidate, by_rule[pass.rule]);
  }
  for (const Nearest& nearest : by_rule) {
    if (nearest.pass != nullptr) ShowTrial(txn, mask, nearest, *out.add_rules());
  }
  bool holds = absl::c_any_of(out.rules(), std::mem_fn(&v1::RuleTrial::holds));
  const std::vector<const Entity*> ours = LinksOf(seeker);
  const std::vector<const Entity*> theirs = LinksOf(candidate);
  if (txn.learned() != nullptr && !ours.empty() && !theirs.empty()) {
    RETURN_IF_ERROR(ShowScore(txn, ours, theirs, *out.mutable_score()));
    holds |= out.score().total() >= out.score().link();
  }
  out.set_matches(holds && out.obstacles().empty());
  return absl::OkStatus();
}

}  // namespace ingot
