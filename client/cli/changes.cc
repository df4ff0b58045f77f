#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/event_json.h"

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
  if (request.follow() && !context.args.Has("--server")) {
    Say("Nothing else can write while this holds the data folder; follow a hub with --server.");
  }
  const auto print = [&](const v1::WatchResponse& response) {
    formats::AppendEventsJson(context.out.text(), response.events(), model);
  };
  RETURN_IF_ERROR(context.PrintEach<v1::WatchResponse>(request, print));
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
