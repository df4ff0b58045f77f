#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/certificates.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/stop_signals.h"
#include "client/http/gateway.h"
#include "client/http/listener.h"
#include "ingot/v1/access_service.pb.h"

namespace ingot::cli {
namespace {

constexpr int64_t kLongestLease = 300;
constexpr absl::Duration kNoticeOfExpiry = absl::Hours(30 * 24);

absl::Status CheckSecurity(const tls::Serving& security) {
  if (!security.on()) {
    return security.mutual ? UsageError("--mutual-tls needs --tls DIR") : absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const absl::Time expiry, CheckServerFiles(security));
  if (expiry < absl::Now() + kNoticeOfExpiry) {
    Say(absl::StrCat("Renew ", security.Path(tls::kServer), " soon: it expires on ",
                     absl::FormatTime("%F", expiry, absl::UTCTimeZone())));
  }
  return absl::OkStatus();
}

absl::StatusOr<Exit> Serve(Context& context) {
  if (context.args.Has("--server")) return UsageError("serve takes --listen, not --server");
  const tls::Serving security = {context.args.Get("--tls"), context.args.Has("--mutual-tls")};
  RETURN_IF_ERROR(CheckSecurity(security));
  const bool is_shared = context.args.Has("--store");
  if (!is_shared && (context.args.Has("--advertise") || context.args.Has("--lease"))) {
    return UsageError("--advertise and --lease are for a hub with --store URL");
  }
  ASSIGN_OR_RETURN(const auto lease, context.args.Integer("--lease", 1));
  if (lease > kLongestLease) return UsageError("--lease is at most 300 seconds");
  StopSignals stop;
  ASSIGN_OR_RETURN(const LocalHub hub,
                   context.StartLocalHub({
                       .data_folder = context.data_folder(),
                       .create = true,
                       .listen = context.args.Get("--listen", "127.0.0.1:7744"),
                       .tls = security,
                       .store = context.args.Get("--store"),
                       .advertise = context.args.Get("--advertise"),
                       .lease = lease ? absl::Seconds(*lease) : HubOptions().lease,
                       .log_level = context.args.Get("--log-level", "info"),
                       .log = Say,
                   }));
  const client::Connection connection(hub.channel);
  ASSIGN_OR_RETURN(const auto door, connection.Call<v1::GetCallerResponse>(v1::GetCallerRequest()));
  const http::Protection protection = {.tls = security, .needs_token = door.needs_token()};
  http::Gateway gateway(connection, protection);
  std::unique_ptr<http::Listener> listener;  // It stops first, so its requests find the hub.
  if (const std::string address = context.args.Get("--http", "127.0.0.1:7745"); address != "off") {
    ASSIGN_OR_RETURN(listener, http::Listener::Start(address, gateway));
  }
  Say(absl::StrCat("Serving gRPC on ", hub.address, ", data in ",
                   is_shared ? "PostgreSQL" : context.data_folder()));
  if (listener != nullptr) {
    Say(absl::StrCat(security.on() ? "Serving HTTPS on " : "Serving HTTP on ", listener->address(),
                     ", the console at ", security.on() ? "https://" : "http://",
                     listener->address()));
  }
  stop.Await();
  return Exit::kDone;
}

}  // namespace

Command ServeCommand() {
  return {
      .name = "serve",
      .summary = "Serve the hub over gRPC and HTTP until SIGTERM or Ctrl-C",
      .options = {{"--listen HOST:PORT",
                   "The address for gRPC (default: 127.0.0.1:7744). Any but loopback needs --tls "
                   "and a token; see `ingot secure`",
                   true},
                  {"--http HOST:PORT",
                   "The one for HTTP and the console, or `off` (default: 127.0.0.1:7745)", true},
                  {"--advertise HOST:PORT",
                   "With --store: where other nodes call this one (default: --listen)", true},
                  {"--lease SECONDS",
                   "With --store: how long it may be silent before others take over (default: 5)",
                   true},
                  {"--mutual-tls", "Ask each client for a certificate that ca.pem has signed",
                   true},
                  {"--log-level debug|info|warning|error",
                   "The least that is logged (default: info). debug has each call", true}},
      .examples = {"ingot serve --data /var/lib/ingot",
                   "ingot serve --store postgresql://ingot@localhost/ingot",
                   "ingot serve --tls ingot-tls --listen 0.0.0.0:7744 --http 0.0.0.0:7745"},
      .run = Serve,
  };
}

}  // namespace ingot::cli
