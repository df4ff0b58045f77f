#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "base/address.h"
#include "base/limits.h"
#include "base/loopback.h"
#include "base/status_macros.h"
#include "grpc/health/v1/health.pb.h"
#include "server/erasure/erase.h"
#include "server/erasure/prune.h"
#include "server/erasure/removal.h"
#include "server/rpc/backend.h"
#include "server/rpc/router.h"
#include "server/rpc/services.h"

namespace ingot {
namespace {

// After this, calls that still wait for their client are cancelled.
constexpr std::chrono::seconds kGrace(10);

absl::Status NotSecured(const std::string& listen, absl::string_view lack) {
  return absl::FailedPreconditionError(absl::StrCat(
      "will not listen on ", listen, " without ", lack,
      ", since it is not a loopback address; `ingot secure --host NAME` makes certificates and a "
      "token"));
}

absl::StatusOr<Address> CheckListen(const ServerOptions& options) {
  const std::optional<Address> address = Address::Parse(options.listen);
  if (!address) {
    return absl::InvalidArgumentError(absl::StrCat("cannot listen on \"", options.listen,
                                                   "\": give HOST:PORT, such as 127.0.0.1:7744"));
  }
  if (!IsLoopbackHost(address->host) && !options.tls.on())
    return NotSecured(options.listen, "--tls");
  return *address;
}

absl::Status CheckAdvertise(const std::string& advertise, const Address& listen) {
  const std::optional<Address> given = advertise.empty() ? listen : Address::Parse(advertise);
  if (given && given->host != "0.0.0.0" && given->host != "[::]" &&
      (advertise.empty() || given->port != 0)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "give --advertise HOST:PORT, with the name at which the other nodes reach this one");
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> Credentials(const tls::Serving& serving) {
  if (!serving.on()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  auto& own = options.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(own.cert_chain, tls::ReadCredential(serving.Path(tls::kServer)));
  ASSIGN_OR_RETURN(own.private_key, tls::ReadCredential(serving.Path(tls::kServerKey)));
  if (serving.mutual) {
    ASSIGN_OR_RETURN(options.pem_root_certs, tls::ReadCredential(serving.Path(tls::kAuthority)));
    options.client_certificate_request = GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
  }
  return grpc::SslServerCredentials(options);
}

Surroundings WithJobs(const ServerOptions& options) {
  Surroundings surroundings = options.surroundings;
  surroundings.finish_jobs = FinishRemovals;
  return surroundings;
}

// Both switches are for the whole process.
void EnableStandardServices() {
  static const bool enabled = [] {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    // gRPC's health service has no descriptors, so reflection could not describe it without ours.
    return grpc::health::v1::HealthCheckRequest::descriptor() != nullptr;
  }();
  static_cast<void>(enabled);
}

// Its domains, or else the node that has them.
struct Holding {
  std::unique_ptr<Domains> domains;
  std::unique_ptr<cluster::Node> node;
  std::unique_ptr<Router> router;
};

class GrpcServer : public Server {
 public:
  GrpcServer(Holding holding, const ServerOptions& options)
      : holding_(std::move(holding)),
        backend_{holding_.node ? holding_.node->domains() : *holding_.domains,
                 options.listen.empty(),
                 options.log,
                 [this] { ReportHealth(); },
                 holding_.node.get(),
                 holding_.router.get()},
        services_(MakeServices(backend_)) {}

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    backend_.log.Write(Level::kInfo, "stopping", {});
    if (holding_.node != nullptr) {
      holding_.node->Leave();
      holding_.router->Stop();
    }
    {
      const absl::MutexLock lock(&backend_.mutex);
      backend_.stopping = true;
    }
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + kGrace);
  }

  // `host` is that of the options' `listen`.
  absl::Status Listen(const ServerOptions& options, const std::string& host) {
    const std::string& listen = options.listen;
    if (!listen.empty()) {
      ASSIGN_OR_RETURN(const auto tokens, backend_.tokens.Current());
      if (tokens->empty() && !IsLoopbackHost(host)) return NotSecured(listen, "a token");
    }
    ASSIGN_OR_RETURN(const auto credentials, Credentials(options.tls));
    EnableStandardServices();
    grpc::ServerBuilder builder;
    for (const auto& service : services_) builder.RegisterService(service.get());
    // By default a second server would share the port, and take half of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // A client with several addresses pings, to notice a node that is paused or cut off.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
    builder.SetMaxReceiveMessageSize(limits::kMessageBytes);
    // What gRPC takes in of a stream that is not being read. Left to itself, it would raise that
    // with the speed of the link.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES,
                               static_cast<int>(limits::kMessageBytes / 2));
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(limits::kServerThreads));
    // With gRPC's default of two, a thread is made and ended for most calls under load.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, limits::kServerThreads / 8);
    int port = 0;
    if (!listen.empty()) builder.AddListeningPort(listen, credentials, &port);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", listen, "; is another program using that port?"));
    }
    if (!listen.empty()) address_ = absl::StrCat(host, ":", port);
    for (const Policy& policy : Policies()) {
      server_->GetHealthCheckService()->SetServingStatus(absl::StrCat("ingot.v1.", policy.service),
                                                         true);
    }
    backend_.log.Write(Level::kInfo, "started", {{"address", address_}});
    if (!listen.empty()) pruner_.emplace(backend_.domains, backend_.log);
    started_.Notify();
    for (const auto& [name, why] : backend_.domains.unopened()) {
      backend_.log.Write(Level::kError, "unopened",
                         {{"domain", name}, {"code", absl::StatusCodeToString(why.code())}});
    }
    ReportHealth();
    return absl::OkStatus();
  }

  absl::Status Join(const std::string& advertise) {
    return holding_.node->Join(advertise.empty() ? address_ : advertise, [this](bool ready) {
      server_->GetHealthCheckService()->SetServingStatus(ready);
    });
  }

  const std::string& address() const override { return address_; }

  std::shared_ptr<grpc::Channel> InProcessChannel() override {
    return server_->InProcessChannel({});
  }

 private:
  void ReportHealth() {
    if (holding_.node != nullptr || backend_.domains.healthy()) return;  // A node mends itself.
    started_.WaitForNotification();
    server_->GetHealthCheckService()->SetServingStatus(false);
    std::call_once(reported_, [this] { backend_.log.Write(Level::kError, "unwritable", {}); });
  }

  const Holding holding_;
  Backend backend_;
  const std::vector<std::unique_ptr<grpc::Service>> services_;
  absl::Notification started_;
  std::once_flag reported_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
  std::optional<Pruner> pruner_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(storage::Catalog& catalog,
                                                      const ServerOptions& options) {
  Address address;
  if (!options.listen.empty()) {
    ASSIGN_OR_RETURN(address, CheckListen(options));
  }
  ASSIGN_OR_RETURN(auto domains, Domains::Open(catalog, WithJobs(options)));
  Hub hub(*domains, Caller::Trusted());
  ResumeErasures(hub, options.log);
  auto server = std::make_unique<GrpcServer>(Holding{std::move(domains)}, options);
  RETURN_IF_ERROR(server->Listen(options, address.host));
  return server;
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const SharedStore& store,
                                                      const ServerOptions& options) {
  const bool serves = !options.listen.empty();
  Address address;
  if (serves) {
    ASSIGN_OR_RETURN(address, CheckListen(options));
    RETURN_IF_ERROR(CheckAdvertise(store.advertise, address));
  }
  Holding holding;
  const auto resume = [log = options.log](Hub& hub, const std::string& domain) {
    ResumeErasures(hub, domain, log);
  };
  ASSIGN_OR_RETURN(holding.node,
                   cluster::Node::Start({store.url, store.if_missing, store.lease, serves,
                                         options.log, WithJobs(options), resume}));
  ASSIGN_OR_RETURN(holding.router, Router::Make(*holding.node, options.tls));
  auto server = std::make_unique<GrpcServer>(std::move(holding), options);
  RETURN_IF_ERROR(server->Listen(options, address.host));
  if (serves) RETURN_IF_ERROR(server->Join(store.advertise));
  return server;
}

}  // namespace ingot
