#include <optional>

#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/characters.h"
#include "client/formats/field_choice.h"
#include "client/formats/record_csv.h"
#include "client/formats/record_json.h"
#include "client/formats/record_xml.h"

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

class Exporter {
 public:
  Exporter(const Arguments& args, Output& out)
      : format_(args.Get("--format", "jsonl")),
        source_(args.Get("--source")),
        names_(ChosenNames(args)),
        out_(out),
        xml_(out.text()) {}

  absl::Status Take(const v1::ExportRecordsResponse& response) {
    if (!model_) RETURN_IF_ERROR(Start(response.model()));
    for (const v1::Record& record : response.records()) {
      names_.empty() ? Add(record) : Add(formats::KeepChosen(record, *model_));
    }
    return out_.Flush();
  }

  void End() {
    if (format_ == "xml") xml_.End();
  }

 private:
  absl::Status Start(const v1::Model& model) {
    ASSIGN_OR_RETURN(model_, names_.empty() ? model : formats::ChooseFields(model, names_));
    if (format_ == "csv") formats::AppendCsvHeader(out_.text(), *model_);
    if (format_ == "links") formats::AppendLinksHeader(out_.text());
    if (format_ == "xml") xml_.Start(source_);
    return absl::OkStatus();
  }

  void Add(const v1::Record& record) {
    if (format_ == "jsonl") formats::AppendRecordJson(out_.text(), record, *model_);
    if (format_ == "csv") formats::AppendRecordCsv(out_.text(), record, *model_);
    if (format_ == "links") formats::AppendLinksCsv(out_.text(), record);
    if (format_ == "xml") xml_.Add(record, *model_);
  }

  const std::string format_;
  const std::string source_;
  const std::vector<std::string> names_;
  Output& out_;
  formats::XmlBatchWriter xml_;
  std::optional<v1::Model> model_;
};

absl::StatusOr<Exit> Export(Context& context) {
  const Arguments& args = context.args;
  v1::ExportRecordsRequest request;
  request.set_domain(args.Get("DOMAIN"));
  request.set_links_only(args.Get("--format") == "links");
  if (request.links_only() && args.Has("--fields")) return UsageError("links have no --fields");
  if (args.Has("--source") && args.Get("--format") != "xml") {
    return UsageError("--source names the src of an XML batch; it does not choose records");
  }

  Exporter exporter(args, context.out);
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  RETURN_IF_ERROR(hub.ForEach<v1::ExportRecordsResponse>(
      request, [&](const auto& response) { return exporter.Take(response); }));
  exporter.End();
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
