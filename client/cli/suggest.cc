#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/print_model.h"
#include "client/cli/row_files.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

std::string ShellWord(const std::string& word) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-./=", c);
  };
  if (absl::c_all_of(word, is_plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
}

// The source to name in a load: that of rows with none, or one that has the file's columns.
std::string SourceToName(const RowFiles::File& file, const v1::Model& model) {
  if (model.sources_size() == 1) return "";
  if (file.sources.contains("")) return file.sources.at("");
  if (!file.lacks_ids && file.survey.options.targets.empty()) return "";
  const auto first = absl::c_min_element(file.sources);
  return first == file.sources.end() ? "" : first->second;
}

std::string NextSteps(const Arguments& args, const RowFiles& rows, const v1::Model& model) {
  std::string unkept;  // What a model has no place for.
  for (const char* option : {"--format", "--encoding", "--dates", "--decimal", "--timezone"}) {
    for (const std::string& value : args.All(option)) {
      absl::StrAppend(&unkept, " ", option, " ", ShellWord(value));
    }
  }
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

absl::StatusOr<Exit> Suggest(Context& context) {
  RowFiles rows;
  RETURN_IF_ERROR(rows.Open(context.args));
  ASSIGN_OR_RETURN(const client::Connection hub, context.HubThatStoresNothing());
  const auto stream = hub.Open<v1::SuggestRequest>();
  v1::SuggestRequest request;
  RETURN_IF_ERROR(rows.Send(*stream, request, RowFiles::Unreadable::kLeaveOut));
  v1::SuggestResponse response;
  ASSIGN_OR_RETURN(const bool answered, stream->Receive(response));
  if (!answered) return absl::InternalError("the hub gave no answer");

  v1::Model& model = *response.mutable_model();
  rows.Complete(model);
  RETURN_IF_ERROR(PrintModel(context, model));
  if (rows.problems() > 0) {
    Say(formats::Count(rows.problems(), "row", "rows") +
        " could not be read, and a load will quarantine as many.");
  }
  for (const RowFiles::File& file : rows.files()) {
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
