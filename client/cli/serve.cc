#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/stop_signals.h"
#include "client/http/gateway.h"
#include "client/http/listener.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> Serve(Context& context) {
  if (context.args.Has("--server")) return UsageError("serve takes --listen, not --server");
  StopSignals stop;
  ASSIGN_OR_RETURN(const LocalHub hub, context.StartLocalHub({
                                           .data_folder = context.data_folder(),
                                           .create = true,
                                           .listen = context.args.Get("--listen", "127.0.0.1:7744"),
                                       }));
  http::Gateway gateway{client::Connection(hub.channel)};
  std::unique_ptr<http::Listener> listener;  // It stops first, so its requests find the hub.
  if (const std::string address = context.args.Get("--http", "127.0.0.1:7745"); address != "off") {
    ASSIGN_OR_RETURN(listener, http::Listener::Start(address, [&](const http::Request& request) {
                       return gateway.Handle(request);
                     }));
  }
  Say(absl::StrCat("Serving gRPC on ", hub.address, ", data in ", context.data_folder()));
  if (listener != nullptr) Say("Serving HTTP on " + listener->address());
  stop.Await();
  return Exit::kDone;
}

}  // namespace

Command ServeCommand() {
  return {
      .name = "serve",
      .summary = "Serve the hub over gRPC and HTTP until SIGTERM or Ctrl-C",
      .options = {{"--listen HOST:PORT", "A loopback address for gRPC (default: 127.0.0.1:7744)"},
                  {"--http HOST:PORT", "One for HTTP, or `off` (default: 127.0.0.1:7745)"}},
      .examples = {"ingot serve --data /var/lib/ingot --listen 127.0.0.1:7744",
                   "ingot serve --http off"},
      .run = Serve,
  };
}

}  // namespace ingot::cli
