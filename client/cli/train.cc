#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/print_model.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_text.h"
#include "ingot/v1/learning_service.pb.h"

namespace ingot::cli {
namespace {

void WriteTrained(formats::JsonWriter json, const v1::TrainResponse& trained, bool dry_run) {
  const v1::Model& model = trained.model();
  json.Open('{').Key("domain").Text(model.domain()).Key("version").Number(model.version());
  json.Key("entities").Number(trained.entities()).Key("decisions").Number(trained.decisions());
  json.Key("note").TextOrNull(model.match().learned().note());
  json.Key("dry_run").Boolean(dry_run).EndLine();
}

absl::StatusOr<Exit> Train(Context& context) {
  v1::TrainRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_dry_run(context.args.Has("--dry-run"));
  ASSIGN_OR_RETURN(const auto trained, context.Call<v1::TrainResponse>(request));
  if (context.json()) {
    WriteTrained(formats::JsonWriter(context.out.text()), trained, request.dry_run());
    return Exit::kDone;
  }
  const std::string learned = absl::StrCat(
      "Learned from ", formats::Count(trained.entities(), "entity", "entities"), " and ",
      formats::Count(trained.decisions(), "pair", "pairs"), " that stewards decided.");
  if (request.dry_run()) {
    RETURN_IF_ERROR(PrintModel(context, trained.model()));
    Say(learned + " Nothing is stored.");
  } else {
    context.out.text() = absl::StrCat(learned, " Domain ", request.domain(), " is at version ",
                                      trained.model().version(), ".\n");
    RETURN_IF_ERROR(context.out.Flush());
    Say(absl::StrCat("Records stay as they are until `ingot rematch ", request.domain(), "`."));
  }
  SayNote(trained.model());
  return Exit::kDone;
}

}  // namespace

Command TrainCommand() {
  return {
      .name = "train",
      .summary = "Learn a domain's matching from its entities and stewards' decisions",
      .options = {{"DOMAIN", "The domain"},
                  {"--dry-run", "Print the model that would come of it, and store nothing"}},
      .examples = {"ingot train customer", "ingot train customer --dry-run > trained.yaml"},
      .run = Train,
  };
}

}  // namespace ingot::cli
