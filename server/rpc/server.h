// A hub behind gRPC, with standard health and reflection.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "base/tls.h"
#include "server/hub/domains.h"
#include "server/monitor/log.h"
#include "storage/catalog.h"

namespace grpc {
class Channel;
}

namespace ingot {

struct ServerOptions {
  // HOST:PORT, or empty to serve this process alone. Any host but loopback needs TLS and a token.
  std::string listen;
  tls::Serving tls;
  Log log;
  Surroundings surroundings = Surroundings::Real();
};

// A hub in PostgreSQL, which any number of servers may share.
struct SharedStore {
  std::string url;
  storage::IfMissing if_missing = storage::IfMissing::kFail;
  std::string advertise;  // Where the others call this one, if not where it listens.
  absl::Duration lease;
};

class Server {
 public:
  // Opens the hub in `catalog`, which must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(storage::Catalog& catalog,
                                                       const ServerOptions& options);

  static absl::StatusOr<std::unique_ptr<Server>> Start(const SharedStore& store,
                                                       const ServerOptions& options);

  // Takes no more calls, finishes those in flight, and closes the hub.
  virtual ~Server() = default;

  // Where it listens, with the port that was chosen for port 0.
  virtual const std::string& address() const = 0;

  // A channel that needs no network. If the server listens, calls on it need a token as any do.
  virtual std::shared_ptr<grpc::Channel> InProcessChannel() = 0;
};

}  // namespace ingot
