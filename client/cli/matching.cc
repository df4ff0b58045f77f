// The commands that show matching at work: on values, on records, and on a whole domain.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/decision.h"
#include "client/cli/field_words.h"
#include "client/cli/write_result.h"
#include "client/formats/entity_parts.h"
#include "client/formats/explanation_json.h"
#include "client/formats/explanation_text.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

using formats::Count;
using formats::EnumName;
using formats::JsonWriter;
using formats::Printable;

absl::string_view MatchWords(const v1::Candidate& candidate) {
  const v1::Score& score = candidate.score();
  const bool scored = candidate.has_score() && candidate.obstacles().empty();
  const bool links =
      (scored && score.total() >= score.link()) ||
      std::any_of(candidate.rules().begin(), candidate.rules().end(),
                  [](const v1::RuleTrial& rule) { return rule.holds() && !rule.review(); });
  if (candidate.matches() && links) return "matches";
  const bool doubtful = candidate.matches() || (scored && score.total() >= score.review());
  return doubtful ? "may match" : "does not match";
}

std::string MatchText(const v1::MatchResponse& found, const v1::Model& model) {
  std::string line =
      absl::StrCat("A new entity with these values would be ", EnumName(found.outcome()));
  if (!found.record().empty()) absl::StrAppend(&line, " to record ", found.record());
  if (found.has_problem()) {
    absl::StrAppend(&line, " as ", EnumName(found.problem().cause()), ": ",
                    found.problem().message());
  }
  std::string text = Printable(line) + "\n";
  if (!found.notice().empty()) absl::StrAppend(&text, "Notice: ", Printable(found.notice()), "\n");
  if (found.candidates().empty()) text += "No record comes near.\n";
  for (const v1::Candidate& candidate : found.candidates()) {
    absl::StrAppend(&text, "\n", "It ", MatchWords(candidate), " ",
                    Printable(formats::RecordCell(candidate.record(), model)), "\n",
                    formats::ComparisonText(candidate));
  }
  return text;
}

void WriteMatch(JsonWriter json, const v1::MatchResponse& found, const v1::Model& model) {
  json.Open('{').Key("outcome").Text(EnumName(found.outcome()));
  json.Key("record").TextOrNull(found.record());
  if (found.has_problem()) {
    formats::WriteProblem(json.Key("problem").Open('{'), found.problem());
    json.Close('}');
  }
  formats::WriteIfSet(json, "notice", found.notice());
  json.Key("candidates").Open('[');
  for (const v1::Candidate& candidate : found.candidates()) {
    formats::WriteRecord(json.Open('{').Key("record"), candidate.record(), model);
    formats::WriteComparison(json, candidate);
    json.Close('}');
  }
  json.Close(']').EndLine();
}

absl::StatusOr<Exit> Match(Context& context) {
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::Entity entity;
  RETURN_IF_ERROR(ReadFieldWords(context.args.All("VALUE"), model, entity));
  v1::MatchRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_source(context.args.Get("--source", entity.source()));
  *request.mutable_fields() = entity.fields();
  ASSIGN_OR_RETURN(const auto found, context.Call<v1::MatchResponse>(request));
  if (context.json()) {
    WriteMatch(JsonWriter(context.out.text()), found, model);
  } else {
    context.out.text() = MatchText(found, model);
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> ExplainPair(Context& context) {
  if (context.args.Has("--field")) return UsageError("--field goes with one record, not two");
  v1::CompareRecordsRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  request.set_other_ref(context.args.Get("OTHER_REF"));
  ASSIGN_OR_RETURN(const auto compared, context.Call<v1::CompareRecordsResponse>(request));
  const v1::Candidate& other = compared.other();
  if (context.json()) {
    JsonWriter json(context.out.text());
    json.Open('{').Key("record").Text(compared.record()).Key("other").Text(other.record().id());
    formats::WriteComparison(json, other);
    json.EndLine();
  } else {
    const std::string line = absl::StrCat("Record ", compared.record(), " ", MatchWords(other),
                                          " record ", other.record().id());
    context.out.text() = absl::StrCat(Printable(line), "\n", formats::ComparisonText(other));
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> Explain(Context& context) {
  if (context.args.Has("OTHER_REF")) return ExplainPair(context);
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::ExplainRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  for (const std::string& name : context.args.All("--field")) {
    const auto path = formats::FindOrGainField(model, name);
    if (!path.ok()) return UsageError(path.status().message());
    request.add_fields(path->field);  // A group survives whole, so it stands for its members.
  }
  ASSIGN_OR_RETURN(const auto explanation, context.Call<v1::ExplainResponse>(request));
  if (context.json()) {
    JsonWriter json(context.out.text());
    formats::WriteExplanation(json.Open('{'), explanation, model);
    json.EndLine();
  } else {
    context.out.text() = formats::ExplanationText(explanation, model);
  }
  if (explanation.truncated()) Say("The explanation is cut short; ask for less with --field.");
  return Exit::kDone;
}

std::string RematchText(const v1::RematchResponse& done, bool applied) {
  formats::Table rows = {{"ACTION", "RECORD", "OTHER", "ENTITIES", "RULE"}};
  for (const v1::RematchPair& pair : done.pairs()) {
    rows.push_back({pair.review() ? "review" : "merge", pair.record(), pair.other(),
                    absl::StrCat(pair.entity(), ", ", pair.other_entity()), pair.rule()});
  }
  std::string text = done.pairs().empty() ? "" : formats::TableText(rows);
  if (const int64_t more = done.merges() + done.reviews() - done.pairs_size(); more > 0) {
    absl::StrAppend(&text, "… and ", formats::Grouped(more), " more\n");
  }
  const std::string splits =
      done.splits() == 0 ? "" : ", " + Count(done.splits(), "split", "splits");
  return absl::StrCat(text, "Among ", Count(done.records(), "record", "records"), ", matching ",
                      applied ? "made " : "would make ", Count(done.merges(), "merge", "merges"),
                      splits, " and ", Count(done.reviews(), "review", "reviews"), "\n");
}

void WriteRematch(JsonWriter json, const v1::RematchResponse& done, bool applied) {
  json.Open('{').Key("applied").Boolean(applied).Key("records").Number(done.records());
  json.Key("merges").Number(done.merges()).Key("reviews").Number(done.reviews());
  json.Key("splits").Number(done.splits());
  formats::WriteIfSet(json, "notice", done.notice());
  json.Key("pairs").Open('[');
  for (const v1::RematchPair& pair : done.pairs()) {
    json.Open('{').Key("record").Text(pair.record()).Key("other").Text(pair.other());
    json.Key("entity").Text(pair.entity()).Key("other_entity").Text(pair.other_entity());
    json.Key("rule").Text(pair.rule()).Key("review").Boolean(pair.review()).Close('}');
  }
  json.Close(']').EndLine();
}

absl::StatusOr<Exit> Rematch(Context& context) {
  const bool applies = context.args.Has("--yes") && !context.args.Has("--dry-run");
  v1::RematchRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  ASSIGN_OR_RETURN(*request.mutable_decision(), ReadDecision(context));
  request.mutable_decision()->set_dry_run(!applies);
  ASSIGN_OR_RETURN(const auto done, context.Call<v1::RematchResponse>(request));
  if (context.json()) {
    WriteRematch(JsonWriter(context.out.text()), done, applies);
    return Exit::kDone;
  }
  context.out.text() = RematchText(done, applies);
  RETURN_IF_ERROR(context.out.Flush());
  if (!done.notice().empty()) Say(Printable(done.notice()));
  if (!applies && done.merges() + done.splits() + done.reviews() > 0) {
    Say(absl::StrCat("Nothing is stored. `ingot rematch ", request.domain(),
                     " --yes` applies this, and `ingot unmerge` undoes any one merge."));
  } else if (done.reviews() > 0) {
    Say(ReviewHint(request.domain()));
  }
  return Exit::kDone;
}

}  // namespace

Command MatchCommand() {
  return {
      .name = "match",
      .summary = "Look values up as a write would, and write nothing",
      .options = {{"DOMAIN", "The domain"},
                  {"VALUE...", "field=value words, or one JSON object"},
                  {"--source NAME", "Who would send them, for one_per_record and references"}},
      .examples = {"ingot match customer name='Jim Hale' birth_date=1980-02-01",
                   R"(ingot match customer '{"email": "jim@example.com"}' --source erp)"},
      .run = Match,
  };
}

Command ExplainCommand() {
  return {
      .name = "explain",
      .summary = "Say where a record's values come from, or why two (do not) match",
      .options = {{"DOMAIN", "The domain"},
                  {"REF", "A record id, or source:id"},
                  {"[OTHER_REF]", "A second record, to try the rules on the two"},
                  {"--field NAME...", "Explain only this field"}},
      .examples = {"ingot explain customer crm:1 --field email",
                   "ingot explain customer crm:1 erp:A7"},
      .run = Explain,
  };
}

Command RematchCommand() {
  return {
      .name = "rematch",
      .summary = "Apply today's matching to the stored records, after a preview",
      .options = {{"DOMAIN", "The domain"},
                  {"--yes", "Make the merges and splits, and file the reviews"},
                  {"--dry-run", "Only preview, which is the default"},
                  ReasonOption(),
                  ActorOption()},
      .examples = {"ingot rematch customer", "ingot rematch customer --yes --reason 'new rule'"},
      .run = Rematch,
  };
}

}  // namespace ingot::cli
