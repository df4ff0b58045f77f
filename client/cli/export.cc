#include <optional>

#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/characters.h"
#include "client/formats/field_choice.h"
#include "client/formats/record_writer.h"

namespace ingot::cli {
namespace {

std::vector<std::string> ChosenNames(const Arguments& args) {
  std::vector<std::string> names;
  for (const std::string& list : args.All("--fields")) {
    for (const absl::string_view name : absl::StrSplit(list, ',')) {
      names.emplace_back(formats::Trim(name));
    }
  }
  return names;
}

absl::StatusOr<Exit> Export(Context& context) {
  const Arguments& args = context.args;
  v1::ExportRecordsRequest request;
  request.set_domain(args.Get("DOMAIN"));
  request.set_links_only(args.Get("--format") == "links");
  if (request.links_only() && args.Has("--fields")) return UsageError("links have no --fields");
  if (args.Has("--source") && args.Get("--format") != "xml") {
    return UsageError("--source names the src of an XML batch; it does not choose records");
  }

  const std::vector<std::string> names = ChosenNames(args);
  std::optional<formats::RecordWriter> writer;
  const auto take = [&](const v1::ExportRecordsResponse& response) -> absl::Status {
    if (!writer) {
      ASSIGN_OR_RETURN(v1::Model model, names.empty()
                                            ? response.model()
                                            : formats::ChooseFields(response.model(), names));
      writer.emplace(context.out.text(), args.Get("--format", "jsonl"), std::move(model),
                     args.Get("--source"));
    }
    for (const v1::Record& record : response.records()) {
      names.empty() ? writer->Add(record)
                    : writer->Add(formats::KeepChosen(record, writer->model()));
    }
    return context.out.Flush();
  };
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  RETURN_IF_ERROR(hub.ForEach<v1::ExportRecordsResponse>(request, take));
  if (writer) writer->End();
  return Exit::kDone;
}

}  // namespace

Command ExportCommand() {
  return {
      .name = "export",
      .summary = "Print all active records, as of one moment",
      .options = {{"DOMAIN", "The domain"},
                  {"--format jsonl|csv|xml|links",
                   "links is CSV of source,id,record (default: jsonl)"},
                  {"--fields NAMES...",
                   "Only these fields, in this order, as in name,address.city"},
                  {"--source NAME", "The src to write on an XML batch"}},
      .examples = {"ingot export customer --format csv > customers.csv",
                   "ingot export customer --format xml --source hub --fields name,email"},
      .run = Export,
  };
}

}  // namespace ingot::cli
