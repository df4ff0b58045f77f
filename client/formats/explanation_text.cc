#include "client/formats/explanation_text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "client/formats/record_text.h"

namespace ingot::formats {
namespace {

constexpr size_t kShareValueBytes = 48;

std::string VerdictText(const v1::Claim& claim, const v1::Field& field) {
  std::string loses = claim.lost_to().empty() ? "loses" : "loses to " + claim.lost_to();
  switch (claim.verdict()) {
    case v1::VERDICT_WINS:
      return "wins";
    case v1::VERDICT_STEWARD:
      return "loses to a steward's edit";
    case v1::VERDICT_PLACEHOLDER:
      return loses + ": a placeholder";
    case v1::VERDICT_RANK:
      return absl::StrCat(loses, ": rank is ", absl::StrJoin(field.rank(), ", "));
    case v1::VERDICT_STRATEGY:
      return absl::StrCat(loses, ": survive is ", EnumWord(field.survive()));
    case v1::VERDICT_RECENCY:
      return loses + ": less recent";
    case v1::VERDICT_REPLACED:
      return loses + ": the collection was replaced";
    case v1::VERDICT_DELETED:
      return loses + ": the item was deleted";
    default:
      return loses;
  }
}

void AddClaims(Table& rows, const v1::FieldExplanation& explained, const v1::Field& field) {
  std::string name = explained.field();
  if (!explained.key().empty()) absl::StrAppend(&name, ":", explained.key());
  std::string winning;  // Winners come first.
  for (const v1::Claim& claim : explained.claims()) {
    const bool deleted = claim.value().has_null() && !explained.key().empty();
    const std::string value = deleted ? "(deleted)" : ValueCell(claim.value(), field);
    const bool wins = claim.verdict() == v1::VERDICT_WINS;
    if (wins) winning = value;
    rows.push_back({name, value, claim.entity(), ToTheSecond(claim.time()),
                    !wins && value == winning ? "agrees" : VerdictText(claim, field)});
    name.clear();
  }
}

std::string HowLinked(const v1::LinkStep& step) {
  switch (step.kind()) {
    case v1::LINK_KIND_FIRST:
      return "made a record";
    case v1::LINK_KIND_RULE:
    case v1::LINK_KIND_LEARNED:
      return absl::StrCat("matched ", step.other().empty() ? "a former entity" : step.other());
    case v1::LINK_KIND_STEWARD:
      return "linked from quarantine";
    case v1::LINK_KIND_UNLINKED:
      return "unlinked into a record of its own";
    case v1::LINK_KIND_RESTORED:
      return "brought its record back";
    case v1::LINK_KIND_DISPLACED:
      return "moved into a record of its own by learned matching";
    case v1::LINK_KIND_NAMED:
      return "named its record";
    case v1::LINK_KIND_MERGED:
      return absl::StrCat("merged in with record ", step.other());
    default:
      return "linked";
  }
}

std::string StepText(const v1::LinkStep& step) {
  std::string text = HowLinked(step);
  if (!step.rule().empty()) absl::StrAppend(&text, " on ", step.rule());
  if (step.has_score()) absl::StrAppendFormat(&text, " with a score of %.1f", step.score());
  if (!step.actor().empty()) absl::StrAppend(&text, ", by ", step.actor());
  if (!step.reason().empty()) absl::StrAppend(&text, ", reason: \"", step.reason(), "\"");
  return text;
}

std::vector<std::string> TrialRow(const v1::ComparisonTrial& trial) {
  const v1::Comparison& comparison = trial.comparison();
  const auto shown = [](const std::string& value) {
    return value.empty() ? "(nothing usable)" : absl::StrCat("\"", value, "\"");
  };
  std::string method = EnumWord(comparison.method());
  if (comparison.threshold() > 0 && !trial.value().empty() && !trial.other_value().empty()) {
    absl::StrAppendFormat(&method, " %.4f, needs %g", trial.score(), comparison.threshold());
  }
  return {trial.holds() ? "yes" : "no",
          absl::StrCat(comparison.field(), comparison.other().empty() ? "" : " with ",
                       comparison.other()),
          shown(trial.value()), shown(trial.other_value()), method};
}

// `heading`, the total, and a line for each of its parts.
std::string ScoreText(absl::string_view heading, const v1::Score& score) {
  const auto bits = [](double value) { return absl::StrFormat("%+5.1f", value + 0.0); };
  const auto values = [](const auto& texts) {
    return texts.empty()
               ? "(nothing usable)"
               : absl::StrCat("\"", Shorten(absl::StrJoin(texts, "\", \""), kShareValueBytes),
                              "\"");
  };
  Table rows = {{bits(score.prior()), "(prior)"}};
  for (const v1::Share& share : score.shares()) {
    rows.push_back({bits(share.bits()), absl::StrJoin(share.fields(), ", "), share.level(),
                    values(share.values()), values(share.other_values())});
  }
  if (score.same_source() != 0) rows.push_back({bits(score.same_source()), "(same source)"});
  if (score.lookalikes() != 0) rows.push_back({bits(score.lookalikes()), "(lookalikes)"});
  return absl::StrFormat("  %s %.1f bits; a link needs %.1f and a review %.1f\n%s",
                         Printable(heading), score.total(), score.link(), score.review(),
                         TableText(rows, "    "));
}

}  // namespace

std::string ExplanationText(const v1::ExplainResponse& explanation, const v1::Model& model) {
  std::string text = RecordHeading(explanation.record());
  Table rows;
  for (const v1::FieldExplanation& explained : explanation.fields()) {
    AddClaims(rows, explained, FieldNamed(model.fields(), explained.field()));
  }
  absl::StrAppend(&text, "\nValues\n",
                  rows.empty() ? "  No entity holds one.\n" : TableText(rows, "  "));
  rows.clear();
  for (const v1::LinkExplanation& link : explanation.links()) {
    std::string name = link.entity();
    for (const v1::LinkStep& step : link.steps()) {
      rows.push_back({name, ToTheSecond(step.time()), StepText(step)});
      name.clear();
    }
  }
  if (!rows.empty()) absl::StrAppend(&text, "\nLinks\n", TableText(rows, "  "));
  std::string scores;
  for (const v1::LinkExplanation& link : explanation.links()) {
    if (link.has_score()) scores += ScoreText(link.entity() + " scores", link.score());
  }
  if (!scores.empty()) absl::StrAppend(&text, "\nEach entity against the others, today\n", scores);
  return text;
}

std::string ComparisonText(const v1::Candidate& candidate) {
  std::string text;
  for (const std::string& obstacle : candidate.obstacles()) {
    absl::StrAppend(&text, "  In the way: ", Printable(obstacle), "\n");
  }
  for (const v1::RuleTrial& rule : candidate.rules()) {
    const std::string line =
        absl::StrCat(rule.holds() ? "Holds" : "Fails", rule.review() ? " (a review rule)" : "",
                     ": ", rule.rule(), ", on ", rule.entity(),
                     rule.entity().empty() ? "" : " and ", rule.other_entity());
    Table rows;
    for (const v1::ComparisonTrial& trial : rule.comparisons()) rows.push_back(TrialRow(trial));
    absl::StrAppend(&text, "  ", Printable(line), "\n", TableText(rows, "    "));
  }
  if (candidate.has_score()) text += ScoreText("Scores", candidate.score());
  return text.empty() ? "  No rule applies.\n" : text;
}

}  // namespace ingot::formats
