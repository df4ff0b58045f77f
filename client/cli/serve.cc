#include <csignal>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> Serve(Context& context) {
  if (context.args.Has("--server")) return UsageError("serve takes --listen, not --server");
  if (context.args.Get("--http", "off") != "off") {
    return UsageError("this version serves gRPC only, so --http takes only `off`");
  }
  // Threads inherit the mask, so none of the hub's is ever stopped by these.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigaddset(&stop, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  ASSIGN_OR_RETURN(const LocalHub hub, context.StartLocalHub({
                                           .data_folder = context.data_folder(),
                                           .create = true,
                                           .listen = context.args.Get("--listen", "127.0.0.1:7744"),
                                       }));
  Say(absl::StrCat("Serving gRPC on ", hub.address, ", data in ", context.data_folder()));
  int received = 0;
  sigwait(&stop, &received);
  return Exit::kDone;
}

}  // namespace

Command ServeCommand() {
  return {
      .name = "serve",
      .summary = "Serve the hub over gRPC until SIGTERM or Ctrl-C",
      .options = {{"--listen HOST:PORT", "A loopback address (default: 127.0.0.1:7744)"},
                  {"--http off", "Serve no HTTP, which is the only choice"}},
      .examples = {"ingot serve --data /var/lib/ingot --listen 127.0.0.1:7744"},
      .run = Serve,
  };
}

}  // namespace ingot::cli
