#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/file_options.h"
#include "client/cli/print_model.h"
#include "client/cli/row_options.h"
#include "client/formats/entity_parts.h"
#include "client/formats/record_text.h"
#include "client/formats/spelling.h"

namespace ingot::cli {
namespace {

std::string NextSteps(const Arguments& args, const RowFiles& rows, const v1::Model& model) {
  const std::string unkept = RepeatSpellingOptions(args) + RepeatOptions(args, {"--header-line"});
  const std::string& domain = model.domain();
  std::string text =
      absl::StrCat("Save the model as ", domain, ".yaml, then:\n  ingot apply ", domain, ".yaml\n");
  for (const RowFiles::File& file : rows.files()) {
    const std::string source = SourceToName(file, model);
    absl::StrAppend(&text, "  ingot load ", domain, " ", ShellWord(file.path),
                    source.empty() ? "" : " --source ", source, unkept, "\n");
  }
  return absl::StrCat(text, "  ingot rematch ", domain, " --yes");
}

absl::StatusOr<v1::Model> AskForModel(const client::Connection& hub, RowFiles& rows) {
  const auto stream = hub.Open<v1::SuggestRequest>();
  v1::SuggestRequest request;
  RETURN_IF_ERROR(SendRows(rows, *stream, request, RowFiles::Purpose::kSuggest));
  v1::SuggestResponse response;
  ASSIGN_OR_RETURN(const bool answered, stream->Receive(response));
  if (!answered) return absl::InternalError("the hub gave no answer");
  return response.model();
}

// Nested rows may have shapes that no one model fits. Dedupe gives the same model as Suggest, and
// tries each row on it.
absl::StatusOr<v1::Model> AskForTriedModel(const client::Connection& hub, RowFiles& rows) {
  const auto stream = hub.Open<v1::DedupeRequest>();
  v1::DedupeRequest request;
  request.set_records(true);
  RETURN_IF_ERROR(SendRows(rows, *stream, request, RowFiles::Purpose::kSuggest));
  v1::Model model;
  RETURN_IF_ERROR(stream->ForEach<v1::DedupeResponse>([&](const v1::DedupeResponse& response) {
    if (response.has_summary()) model = response.summary().model();
    for (const v1::RowProblem& problem : response.problems()) rows.Report(problem);
    return absl::OkStatus();
  }));
  return model;
}

void WarnOfRoundedCells(const RowFiles::File& file, const v1::Model& model) {
  for (const auto& [name, cells] : file.survey.rounded) {
    const auto field = formats::FindField(model, name);
    if (!field || !formats::NeedsEveryDigit(field->type)) continue;
    Say(absl::StrCat(file.input->name(), ": a load will quarantine ",
                     formats::Count(cells, "row", "rows"), " whose ", name,
                     " a spreadsheet has rounded, as in 1.23457E+18. Export the column as text, "
                     "or make the field text in the model."));
  }
}

absl::StatusOr<Exit> Suggest(Context& context) {
  ASSIGN_OR_RETURN(RowFiles rows, OpenRowFiles(context.args));
  ASSIGN_OR_RETURN(const client::Connection hub, context.HubThatStoresNothing());
  const bool is_nested =
      absl::c_any_of(rows.files(), [](const auto& file) { return file.survey.is_nested; });
  ASSIGN_OR_RETURN(v1::Model model, (is_nested ? AskForTriedModel : AskForModel)(hub, rows));
  rows.Complete(model);
  RETURN_IF_ERROR(PrintModel(context, model));
  if (rows.problems() > 0) {
    Say(formats::Count(rows.problems(), "row", "rows") +
        " could not be read, and a load will quarantine as many.");
  }
  for (const RowFiles::File& file : rows.files()) {
    WarnOfRoundedCells(file, model);
    if (!file.lacks_ids) continue;
    Say(file.input->name() +
        ": a load will make ids from the values of rows that have none, so a changed row is a new "
        "entity. If a column holds ids, name it with --id.");
  }
  SayNote(model);
  Say(NextSteps(context.args, rows, model));
  return Exit::kDone;
}

}  // namespace

Command SuggestCommand() {
  return {
      .name = "suggest",
      .summary = "Print a model for some files, with matching learned from them",
      .options = WithRowOptions({}),
      .examples = {"ingot suggest customers.csv > customers.yaml",
                   "ingot suggest crm.csv erp.jsonl --domain customer --one-per-record"},
      .run = Suggest,
  };
}

}  // namespace ingot::cli
