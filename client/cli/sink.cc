#include "client/sinks/sink.h"

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/stop_signals.h"
#include "client/formats/input.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

absl::StatusOr<sinks::Config> ReadSinkFile(const std::string& path) {
  ASSIGN_OR_RETURN(const auto input, formats::Input::Open(path, ""));
  for (auto step = formats::Step::kGot; step != formats::Step::kEnd;) {
    if (input->unread().size() > limits::kMiB) {
      return absl::InvalidArgumentError(input->name() + " is too large for a sink's settings");
    }
    ASSIGN_OR_RETURN(step, input->ReadMore());
  }
  absl::StatusOr<sinks::Config> config = sinks::ReadConfig(std::string(input->unread()));
  if (config.ok()) return config;
  return absl::InvalidArgumentError(absl::StrCat(input->name(), ": ", config.status().message()));
}

absl::StatusOr<Exit> PushToSink(Context& context) {
  ASSIGN_OR_RETURN(const sinks::Config config, ReadSinkFile(context.args.Get("FILE")));
  StopSignals stop;
  std::signal(SIGPIPE, SIG_IGN);  // A lost connection is tried again.
  const sinks::RunOptions options = {
      .once = context.args.Has("--once"),
      .pause = [&](absl::Duration wait) { return !stop.Await(wait); },
      .log = Say,
  };
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  ASSIGN_OR_RETURN(const sinks::Tally tally, sinks::RunSink(hub, config, options));
  if (context.json()) {
    formats::JsonWriter json(context.out.text());
    json.Open('{').Key("delivered").Number(tally.delivered);
    json.Key("dead_letters").Number(tally.dead_letters).EndLine();
  } else {
    context.out.text() =
        absl::StrCat(formats::Count(tally.delivered, "event", "events"), " delivered, ",
                     formats::Count(tally.dead_letters, "dead letter", "dead letters"), "\n");
  }
  return Exit::kDone;
}

}  // namespace

Command SinkCommand() {
  return {
      .name = "sink",
      .summary = "Push a domain's changes to a webhook or a CRUD Service",
      .options = {{"FILE", "The sink's settings, in JSON"},
                  {"--once", "Stop when it has caught up"}},
      .examples = {"ingot sink --server 127.0.0.1:7744 webhook.json",
                   "ingot sink crud.json --once"},
      .run = PushToSink,
  };
}

}  // namespace ingot::cli
