// A hub behind gRPC, with standard health and reflection.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/hub/hub.h"
#include "storage/catalog.h"

namespace grpc {
class Channel;
}

namespace ingot {

class Server {
 public:
  // Opens the hub in `catalog`, which must outlive the server. `listen` is HOST:PORT on the
  // loopback interface, or empty to serve this process alone.
  static absl::StatusOr<std::unique_ptr<Server>> Start(storage::Catalog& catalog,
                                                       const std::string& listen,
                                                       Surroundings surroundings);

  // Takes no more calls, finishes those in flight, and closes the hub.
  virtual ~Server() = default;

  // Where it listens, with the port that was chosen for port 0.
  virtual const std::string& address() const = 0;

  // A channel that needs no network.
  virtual std::shared_ptr<grpc::Channel> InProcessChannel() = 0;
};

}  // namespace ingot
