#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/connection/retry.h"
#include "client/formats/event_json.h"
#include "client/formats/wire.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> Changes(Context& context) {
  ASSIGN_OR_RETURN(const auto after, context.args.Integer("--after", 0));
  v1::WatchRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_after(after.value_or(0));
  request.set_follow(context.args.Has("--follow"));
  request.set_full(context.args.Has("--full"));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  if (request.follow() && !context.args.Has("--server") && !context.args.Has("--store")) {
    Say("Nothing else can write while this holds the data folder; follow a hub with --server.");
  }
  const auto print = [&](absl::string_view event) {
    formats::JsonWriter json(context.out.text());
    formats::WriteEncodedEvent(json, event, model);
    context.out.text() += '\n';
    return absl::OkStatus();
  };
  bool has_answered = false;
  const auto take = [&](const formats::EncodedAnswer& answer) -> absl::Status {
    v1::WatchResponse rest;
    RETURN_IF_ERROR(
        formats::ForEachEncoded(answer, v1::WatchResponse::kEventsFieldNumber, rest, print));
    request.set_after(rest.sequence());
    has_answered = true;
    return context.out.Flush();
  };
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  const absl::Duration patience = request.follow() ? hub.Patience() : absl::ZeroDuration();
  for (bool is_over = false; !is_over;) {
    // An outage after an answer is a new one, and gets its own patience.
    RETURN_IF_ERROR(hub.Outlast(patience, [&] {
      has_answered = false;
      absl::Status status = hub.ForEach<formats::EncodedAnswer>(request, take);
      is_over = status.ok();
      const bool resumes = has_answered && patience > absl::ZeroDuration();
      return resumes && client::IsOutage(status) ? absl::OkStatus() : status;
    }));
  }
  return Exit::kDone;
}

}  // namespace

Command ChangesCommand() {
  return {
      .name = "changes",
      .summary = "Print each change to each record, in commit order",
      .options = {{"DOMAIN", "The domain"},
                  {"--after SEQUENCE", "Start after this sequence (default: at the beginning)"},
                  {"--follow", "Wait for more, until interrupted"},
                  {"--full", "Add the whole record to each event"}},
      .examples = {"ingot changes customer",
                   "ingot --server 127.0.0.1:7744 changes customer --after 120 --follow"},
      .run = Changes,
  };
}

}  // namespace ingot::cli
