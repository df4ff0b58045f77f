// Where a call runs, on a node of a cluster.
#pragma once

#include <grpcpp/security/credentials.h>
#include <grpcpp/server_context.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "base/tls.h"
#include "server/access/policy.h"
#include "server/cluster/node.h"
#include "server/rpc/relay.h"

namespace ingot {

// Unavailable if the call was forwarded to another than `node`, which is 0 outside a cluster. An
// address may be wrong, or have passed to a node of another hub.
absl::Status CheckAddressee(const grpc::ServerContextBase& context, int64_t node);

// Thread-safe.
class Router {
 public:
  // With `serving`, other nodes are called over TLS, trusting its authority and showing its client
  // certificate where it has them. Without it, only those on loopback are called in the clear.
  static absl::StatusOr<std::unique_ptr<Router>> Make(cluster::Node& node,
                                                      const tls::Serving& serving);

  // Gives null once the call can run here, and otherwise the same call to the domain's owner, with
  // the caller's token and deadline. `caller` must outlive that.
  absl::StatusOr<std::unique_ptr<Relay>> Route(const grpc::ServerContextBase& context,
                                               const Policy& policy, const std::string& domain,
                                               const Caller& caller);

  // Relays that last much longer are cut off.
  void Stop();

 private:
  explicit Router(cluster::Node& node) : node_(node) {}

  std::shared_ptr<grpc::Channel> Reach(const cluster::NodeRow& other);
  absl::Status CheckRelay(int64_t other, const Caller& caller) const;

  cluster::Node& node_;
  bool always_tls_ = false;
  std::shared_ptr<grpc::ChannelCredentials> tls_;
  mutable absl::Mutex mutex_;
  absl::Time cut_off_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();
  std::map<int64_t, std::shared_ptr<grpc::Channel>> channels_ ABSL_GUARDED_BY(mutex_);  // By node.
};

}  // namespace ingot
