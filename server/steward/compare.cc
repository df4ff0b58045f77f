#include "server/steward/compare.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/references.h"
#include "server/hub/search.h"
#include "server/match/similarity.h"
#include "server/record/apply.h"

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

std::vector<Side> SidesOf(const Rules& rules, const Pass& pass, Role role, const Record& record) {
  std::vector<Side> sides;
  for (const Entity& entity : record.entities) {
    if (!entity.linked) continue;
    for (Row& row : rules.RowsOf(pass, role, entity, /*partial=*/true))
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
      reached.second += score + (a.row[i].empty() || b.row[i].empty() ? 0 : 1e-6);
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
  const std::vector<Side> ours = SidesOf(rules, pass, Role::kSeeker, seeker);
  const std::vector<Side> theirs = SidesOf(rules, pass, Role::kCandidate, candidate);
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

void ShowTrial(const Transaction& txn, const Nearest& nearest, v1::RuleTrial& out) {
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
    // A reference's value is a number that means nothing outside the hub.
    const auto show = [&](const std::string& value) {
      return test.seeker->is_reference() && !value.empty() ? "(an entity)"
                                                           : Shorten(value, kShownBytes);
    };
    trial.set_value(show(nearest.seeker.row[i]));
    trial.set_other_value(show(nearest.candidate.row[i]));
    trial.set_score(ScoreOf(test, nearest.seeker.row[i], nearest.candidate.row[i]));
    trial.set_holds(test.Accepts(trial.score()));
  }
}

void ShowObstacles(const Transaction& txn, const Record& seeker, const Record& candidate,
                   v1::Candidate& out) {
  if (!candidate.active() || (seeker.number != 0 && !seeker.active())) {
    out.add_obstacles("an end-dated record matches nothing");
  }
  if (Parted(seeker, candidate)) out.add_obstacles("a steward has parted the two");
  if (const Field* field = txn.rules().Disagreement(seeker.entities, candidate.entities)) {
    const auto values = [&](const Record& record) {
      return Shorten(absl::StrJoin(txn.rules().ValuesOf(*field, record.entities), ", "),
                     kShownBytes);
    };
    out.add_obstacles(absl::StrCat(
        "they must agree on ", field->path,
        field->is_reference()
            ? ""
            : absl::StrCat(", but have ", values(seeker), " and ", values(candidate))));
  }
  if (const auto source = SharedSoleSource(txn.schema(), seeker, candidate); !source.empty()) {
    out.add_obstacles(absl::StrCat("both have an entity of ", source, ", which is one_per_record"));
  }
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
  const auto find = [&](const Field& field, const std::string& id) {
    return FindTarget(hub, txn, TargetOf(field, request.source(), id));
  };
  ASSIGN_OR_RETURN(MaybeProblem problem, ResolveReferences(txn.schema(), write, find));

  Record record;
  Entity& entity = record.Add({.source = request.source(), .linked = true});
  if (!problem) ApplyWrite(txn.schema(), write, {.moment = {0, 0}}, Golden(), entity);
  if (!problem) problem = txn.rules().CheckSize(entity);
  if (problem) return absl::InvalidArgumentError(problem->Message());
  return record;
}

}  // namespace

absl::Status Match(Hub& hub, const v1::MatchRequest& request, v1::MatchResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Record seeker, Seeker(hub, txn, request));
    const Entity& entity = seeker.entities.front();
    const Features features = txn.rules().FeaturesOf(entity);
    Search search(txn, entity, features, /*own=*/nullptr);
    ASSIGN_OR_RETURN(const Found found, search.Run());
    ASSIGN_OR_RETURN(const std::vector<Record*> shown, search.Neighbours(found));
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    for (const Record* record : shown) {
      v1::Candidate& candidate = *response.add_candidates();
      presenter.ShowBriefly(*record, *candidate.mutable_record());
      ShowComparison(txn, seeker, *record, candidate);
    }

    response.set_notice(found.review ? ReviewNotice(found) : search.notice());
    if (found.hits.empty() || found.review) {
      response.set_outcome(v1::OUTCOME_CREATED);
    } else if (const MaybeProblem problem = Ambiguity(txn.schema(), entity, found)) {
      response.set_outcome(v1::OUTCOME_QUARANTINED);
      ShowProblem(txn, *problem, found.records(), *response.mutable_problem());
    } else {
      response.set_outcome(v1::OUTCOME_LINKED);
      response.set_record(IdOf(txn, found.hits.front().record->number));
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
    ShowComparison(txn, *record, *other, *response.mutable_other());
    return ShowRecord(hub, txn, *other, *response.mutable_other()->mutable_record());
  });
}

void ShowComparison(const Transaction& txn, const Record& seeker, const Record& candidate,
                    v1::Candidate& out) {
  ShowObstacles(txn, seeker, candidate, out);
  std::vector<Nearest> by_rule(txn.schema().model().match().rules_size());
  for (const Pass& pass : txn.rules().passes()) {
    ConsiderPass(txn.rules(), pass, seeker, candidate, by_rule[pass.rule]);
  }
  for (const Nearest& nearest : by_rule) {
    if (nearest.pass != nullptr) ShowTrial(txn, nearest, *out.add_rules());
  }
  out.set_matches(out.obstacles().empty() &&
                  absl::c_any_of(out.rules(), std::mem_fn(&v1::RuleTrial::holds)));
}

}  // namespace ingot
