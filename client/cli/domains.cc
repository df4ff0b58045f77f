#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/print_model.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

using formats::Grouped;

absl::StatusOr<Exit> ShowModel(Context& context) {
  ASSIGN_OR_RETURN(const auto version, context.args.Integer("--version", 1));
  v1::GetModelRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_version(version.value_or(0));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::GetModelResponse>(request));
  RETURN_IF_ERROR(PrintModel(context, response.model()));
  return Exit::kDone;
}

std::vector<std::string> SourceNames(const v1::Model& model) {
  std::vector<std::string> names;
  for (const v1::Source& source : model.sources()) names.push_back(source.name());
  return names;
}

void AppendJson(std::string& out, const v1::DomainSummary& domain) {
  formats::JsonWriter json(out);
  json.Open('{').Key("domain").Text(domain.model().domain());
  json.Key("version").Number(domain.model().version());
  json.Key("records").Number(domain.records());
  json.Key("entities").Number(domain.entities());
  json.Key("quarantined").Number(domain.quarantined());
  json.Key("reviews").Number(domain.reviews());
  json.Key("sources").Texts(SourceNames(domain.model())).EndLine();
}

absl::StatusOr<Exit> Domains(Context& context) {
  if (context.args.Has("DOMAIN")) return ShowModel(context);
  if (context.args.Has("--version")) return UsageError("--version needs a DOMAIN");
  ASSIGN_OR_RETURN(const auto listed,
                   context.Call<v1::ListModelsResponse>(v1::ListModelsRequest()));
  if (context.json()) {
    for (const v1::DomainSummary& domain : listed.domains()) AppendJson(context.out.text(), domain);
    return Exit::kDone;
  }
  if (listed.domains().empty()) {
    Say("There are no domains yet. `ingot apply MODEL` creates one.");
    return Exit::kDone;
  }
  formats::Table rows = {
      {"DOMAIN", "VERSION", "RECORDS", "ENTITIES", "QUARANTINED", "REVIEWS", "SOURCES"}};
  for (const v1::DomainSummary& domain : listed.domains()) {
    rows.push_back({domain.model().domain(), absl::StrCat(domain.model().version()),
                    Grouped(domain.records()), Grouped(domain.entities()),
                    Grouped(domain.quarantined()), Grouped(domain.reviews()),
                    absl::StrJoin(SourceNames(domain.model()), ", ")});
  }
  context.out.text() = formats::TableText(rows);
  return Exit::kDone;
}

}  // namespace

Command DomainsCommand() {
  return {
      .name = "domains",
      .summary = "List the domains and their sizes, or print one's model",
      .options = {{"[DOMAIN]", "The domain whose model to print"},
                  {"--version N", "An earlier version of the model"}},
      .examples = {"ingot domains", "ingot domains customer > customer.yaml"},
      .run = Domains,
  };
}

}  // namespace ingot::cli
