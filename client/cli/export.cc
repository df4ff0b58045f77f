#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/read_choices.h"
#include "client/formats/field_choice.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"
#include "client/formats/record_writer.h"
#include "client/formats/wire.h"

namespace ingot::cli {
namespace {

constexpr size_t kUsualRecordBytes = 16 * limits::kKiB;  // As a parsed message.

// Plain JSON needs no parsing.
absl::Status PrintRecord(absl::string_view encoded, bool as_json, bool narrowed,
                         formats::RecordWriter& writer, std::string& out) {
  if (as_json && !narrowed) {
    formats::JsonWriter json(out);
    formats::WriteEncodedRecord(json, encoded, writer.model());
    out += '\n';
    return absl::OkStatus();
  }
  alignas(std::max_align_t) std::array<char, kUsualRecordBytes> block;
  google::protobuf::Arena arena(block.data(), block.size());
  auto& record = *google::protobuf::Arena::CreateMessage<v1::Record>(&arena);
  if (!record.ParseFromArray(encoded.data(), static_cast<int>(encoded.size()))) {
    return absl::DataLossError("the hub sent a malformed record");
  }
  narrowed ? writer.Add(formats::KeepChosen(record, writer.model())) : writer.Add(record);
  return absl::OkStatus();
}

absl::StatusOr<Exit> Export(Context& context) {
  const Arguments& args = context.args;
  v1::ExportRecordsRequest request;
  request.set_domain(args.Get("DOMAIN"));
  request.set_filter(args.Get("--filter"));
  RETURN_IF_ERROR(SetMoment(args, request));
  request.set_links_only(args.Get("--format") == "links");
  if (request.links_only() && args.Has("--fields")) return UsageError("links have no --fields");
  if (args.Has("--source") && args.Get("--format") != "xml") {
    return UsageError("--source names the src of an XML batch; it does not choose records");
  }

  const bool narrowed = args.Has("--fields");
  const std::string format = args.Get("--format", "jsonl");
  int64_t records = 0;
  v1::ExportRecordsResponse rest;
  std::optional<formats::RecordWriter> writer;
  const auto start = [&]() -> absl::Status {
    if (writer) return absl::OkStatus();
    ASSIGN_OR_RETURN(v1::Model model, ChosenModel(args, rest.model()));
    writer.emplace(context.out.text(), format, std::move(model), args.Get("--source"));
    return absl::OkStatus();
  };
  const auto print = [&](absl::string_view record) -> absl::Status {
    RETURN_IF_ERROR(start());
    ++records;
    return PrintRecord(record, format == "jsonl", narrowed, *writer, context.out.text());
  };
  const auto take = [&](const formats::EncodedAnswer& answer) -> absl::Status {
    RETURN_IF_ERROR(formats::ForEachEncoded(answer, v1::ExportRecordsResponse::kRecordsFieldNumber,
                                            rest, print));
    RETURN_IF_ERROR(start());
    return context.out.Flush();
  };
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  RETURN_IF_ERROR(hub.ForEach<formats::EncodedAnswer>(request, take));
  if (writer) writer->End();
  RETURN_IF_ERROR(context.out.Flush());
  Say(absl::StrCat("Exported ", formats::Count(records, "record", "records"), " at sequence ",
                   rest.sequence(), "."));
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
                  FieldsOption(),
                  {"--filter EXPR", "Only the records that pass this; see `ingot query`"},
                  AsOfOption(),
                  SequenceOption(),
                  {"--source NAME", "The src to write on an XML batch"}},
      .examples = {"ingot export customer --format csv > customers.csv",
                   "ingot export customer --format xml --source hub --fields name,email"},
      .run = Export,
  };
}

}  // namespace ingot::cli
