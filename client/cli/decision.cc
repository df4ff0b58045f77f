#include "client/cli/decision.h"

#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"

namespace ingot::cli {

Option ReasonOption() { return {"--reason TEXT", "Why, for the history"}; }

Option ActorOption() { return {"--actor NAME", "Who decides (default: the login name)"}; }

std::vector<Option> WithDecisionOptions(std::vector<Option> options) {
  options.insert(options.end(),
                 {ReasonOption(),
                  ActorOption(),
                  {"--dry-run", "Show what would come of it, and store nothing"},
                  {"--expected-version N", "Act only if the record is at this version"}});
  return options;
}

absl::StatusOr<v1::Decision> ReadDecision(const Context& context) {
  ASSIGN_OR_RETURN(const auto expected, context.args.Integer("--expected-version", 1));
  v1::Decision decision;
  decision.set_actor(context.Actor());
  decision.set_reason(context.args.Get("--reason"));
  decision.set_dry_run(context.args.Has("--dry-run"));
  if (expected) decision.set_expected_version(*expected);
  return decision;
}

std::string DecidedText(const Context& context, absl::string_view done) {
  return absl::StrCat(formats::Printable(done),
                      context.args.Has("--dry-run") ? " (a dry run: nothing is stored)" : "", "\n");
}

absl::StatusOr<Exit> PrintDecided(Context& context, absl::string_view done,
                                  const std::vector<const v1::Record*>& records) {
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  std::string& out = context.out.text();
  if (!context.json()) out += DecidedText(context, done);
  for (const v1::Record* record : records) {
    if (context.json()) {
      formats::AppendRecordJson(out, *record, model);
    } else {
      absl::StrAppend(&out, "\n", formats::RecordText(*record, model));
    }
  }
  return Exit::kDone;
}

}  // namespace ingot::cli
