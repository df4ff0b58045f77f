#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/characters.h"
#include "client/formats/input.h"
#include "client/formats/json_writer.h"
#include "client/formats/model_yaml.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

absl::StatusOr<v1::Model> ReadModel(const std::string& path) {
  ASSIGN_OR_RETURN(const auto input, formats::Input::Open(path, ""));
  for (auto step = formats::Step::kGot; step != formats::Step::kEnd;) {
    if (input->unread().size() > limits::kModelBytes) {
      return absl::InvalidArgumentError(absl::StrCat(input->name(), " is too large for a model"));
    }
    ASSIGN_OR_RETURN(step, input->ReadMore());
  }
  return formats::ReadModelYaml(std::string(input->unread()), input->name());
}

void AppendJson(std::string& out, const v1::ApplyModelResponse& response, bool dry_run) {
  formats::JsonWriter json(out);
  json.Open('{').Key("domain").Text(response.model().domain());
  json.Key("version").Number(response.model().version());
  json.Key("created").Boolean(response.created());
  json.Key("differences").Texts(response.differences());
  json.Key("records_changed").Number(response.records_changed());
  json.Key("dry_run").Boolean(dry_run).EndLine();
}

void AppendText(std::string& out, const v1::ApplyModelResponse& response, bool dry_run) {
  const v1::Model& model = response.model();
  if (response.created()) {
    absl::StrAppend(&out, dry_run ? "Would create" : "Created", " domain ", model.domain(),
                    " with ", formats::Count(model.fields_size(), "field", "fields"), " and ",
                    formats::Count(model.sources_size(), "source", "sources"), ".\n");
    return;
  }
  if (response.differences().empty()) {
    absl::StrAppend(&out, "Domain ", model.domain(), " already has this model, as version ",
                    model.version(), ".\n");
    return;
  }
  absl::StrAppend(&out, dry_run ? "Would move" : "Moved", " domain ", model.domain(),
                  " to version ", model.version(), ", changing ",
                  formats::Count(response.records_changed(), "record", "records"), ":\n");
  for (const std::string& difference : response.differences()) {
    absl::StrAppend(&out, "  ", formats::Printable(difference), "\n");
  }
}

absl::StatusOr<Exit> Apply(Context& context) {
  v1::ApplyModelRequest request;
  ASSIGN_OR_RETURN(*request.mutable_model(), ReadModel(context.args.Get("MODEL")));
  request.set_dry_run(context.args.Has("--dry-run"));
  request.set_allow_drop(context.args.Has("--allow-drop"));
  request.set_actor(context.Actor());
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub(/*create=*/true));
  ASSIGN_OR_RETURN(const auto response, hub.Call<v1::ApplyModelResponse>(request));
  (context.json() ? AppendJson : AppendText)(context.out.text(), response, request.dry_run());
  return Exit::kDone;
}

}  // namespace

Command ApplyCommand() {
  return {
      .name = "apply",
      .summary = "Create a domain, or move it to a new model",
      .options = {{"MODEL", "The model's YAML file, or - for standard input"},
                  {"--dry-run", "Check the model and show what would change"},
                  {"--allow-drop", "Allow dropping fields that hold values"},
                  {"--actor NAME", "Who does this, for the history (default: your login name)"}},
      .examples = {"ingot apply customer.yaml", "ingot apply customer.yaml --dry-run"},
      .run = Apply,
  };
}

}  // namespace ingot::cli
