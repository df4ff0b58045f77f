#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/record_csv.h"
#include "client/formats/record_json.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> Export(Context& context) {
  const std::string format = context.args.Get("--format", "jsonl");
  const bool csv = format == "csv";
  const bool links = format == "links";
  v1::ExportRecordsRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_links_only(links);

  std::string& out = context.out.text();
  std::optional<v1::Model> model;
  const auto print = [&](const v1::ExportRecordsResponse& response) {
    if (!model) {
      model = response.model();
      if (csv) formats::AppendCsvHeader(out, *model);
      if (links) formats::AppendLinksHeader(out);
    }
    for (const v1::Record& record : response.records()) {
      if (csv) {
        formats::AppendRecordCsv(out, record, *model);
      } else if (links) {
        formats::AppendLinksCsv(out, record);
      } else {
        formats::AppendRecordJson(out, record, *model);
      }
    }
  };
  RETURN_IF_ERROR(context.PrintEach<v1::ExportRecordsResponse>(request, print));
  return Exit::kDone;
}

}  // namespace

Command ExportCommand() {
  return {
      .name = "export",
      .summary = "Print all active records, as of one moment",
      .options = {{"DOMAIN", "The domain"},
                  {"--format jsonl|csv|links",
                   "links is CSV of source,id,record (default: jsonl)"}},
      .examples = {"ingot export customer --format csv > customers.csv"},
      .run = Export,
  };
}

}  // namespace ingot::cli
