#include <future>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/arena.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/read_choices.h"
#include "client/formats/field_choice.h"
#include "client/formats/record_text.h"
#include "client/formats/record_writer.h"

namespace ingot::cli {
namespace {

// Like Connection::ForEach, but `take` works on another thread while the next message is parsed.
// The two take about as long.
template <typename Take>
absl::Status TakeWhileParsing(const client::Connection& hub,
                              const v1::ExportRecordsRequest& request, Take take) {
  using google::protobuf::Arena;
  const auto stream = hub.Open<v1::ExportRecordsRequest>();
  if (stream->Send(request)) stream->CloseSend();
  std::unique_ptr<Arena> held;
  std::future<absl::Status> taken;
  while (true) {
    auto arena = std::make_unique<Arena>(LargeBlocks());
    auto& response = *Arena::CreateMessage<v1::ExportRecordsResponse>(arena.get());
    const absl::StatusOr<bool> received = stream->Receive(response);
    if (taken.valid()) RETURN_IF_ERROR(taken.get());
    if (!received.value_or(false)) return received.status();
    taken = std::async(std::launch::async, take, std::cref(response));
    held = std::move(arena);
  }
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
  int64_t records = 0;
  int64_t sequence = 0;
  std::optional<formats::RecordWriter> writer;
  const auto take = [&](const v1::ExportRecordsResponse& response) -> absl::Status {
    if (!writer) {
      ASSIGN_OR_RETURN(v1::Model model, ChosenModel(args, response.model()));
      writer.emplace(context.out.text(), args.Get("--format", "jsonl"), std::move(model),
                     args.Get("--source"));
    }
    for (const v1::Record& record : response.records()) {
      narrowed ? writer->Add(formats::KeepChosen(record, writer->model())) : writer->Add(record);
    }
    records += response.records_size();
    sequence = response.sequence();
    return context.out.Flush();
  };
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  RETURN_IF_ERROR(TakeWhileParsing(hub, request, take));
  if (writer) writer->End();
  RETURN_IF_ERROR(context.out.Flush());
  Say(absl::StrCat("Exported ", formats::Count(records, "record", "records"), " at sequence ",
                   sequence, "."));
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
