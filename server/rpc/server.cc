#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "base/loopback.h"
#include "base/status_macros.h"
#include "grpc/health/v1/health.pb.h"
#include "server/rpc/services.h"

namespace ingot {
namespace {

// After this, calls that still wait for their client are cancelled.
constexpr std::chrono::seconds kGrace(10);

// The host of HOST:PORT, if the hub may listen there.
absl::StatusOr<std::string> LoopbackHost(const std::string& listen) {
  const size_t colon = listen.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(listen.substr(colon + 1), &port) ||
      port > UINT16_MAX) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot listen on \"", listen, "\": give HOST:PORT, such as 127.0.0.1:7744"));
  }
  std::string host = listen.substr(0, colon);
  if (!IsLoopbackHost(host)) {
    return absl::InvalidArgumentError(
        absl::StrCat("will not listen on ", listen,
                     ": calls are neither encrypted nor authenticated, so the "
                     "hub serves loopback addresses only, such as 127.0.0.1:",
                     port));
  }
  return host;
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

class GrpcServer : public Server {
 public:
  explicit GrpcServer(std::unique_ptr<Hub> hub)
      : hub_(std::move(hub)),
        backend_{*hub_, [this] { ReportHealth(); }},
        services_(MakeServices(backend_)) {}

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    {
      const absl::MutexLock lock(&backend_.mutex);
      backend_.stopping = true;
    }
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + kGrace);
  }

  // `host` is that of `listen`.
  absl::Status Listen(const std::string& listen, const std::string& host) {
    EnableStandardServices();
    grpc::ServerBuilder builder;
    for (const auto& service : services_) builder.RegisterService(service.get());
    // By default a second server would share the port, and take half of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(limits::kMessageBytes);
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(limits::kServerThreads));
    // With gRPC's default of two, a thread is made and ended for most calls under load.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, limits::kServerThreads / 8);
    int port = 0;
    if (!listen.empty()) builder.AddListeningPort(listen, grpc::InsecureServerCredentials(), &port);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", listen, "; is another program using that port?"));
    }
    if (!listen.empty()) address_ = absl::StrCat(host, ":", port);
    for (const char* service :
         {"ingot.v1.HubService", "ingot.v1.StewardService", "ingot.v1.QueueService",
          "ingot.v1.QueryService", "ingot.v1.FeedService", "ingot.v1.LearningService"}) {
      server_->GetHealthCheckService()->SetServingStatus(service, true);
    }
    started_.Notify();
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

  std::shared_ptr<grpc::Channel> InProcessChannel() override {
    return server_->InProcessChannel({});
  }

 private:
  void ReportHealth() {
    if (hub_->healthy()) return;
    started_.WaitForNotification();
    server_->GetHealthCheckService()->SetServingStatus(false);
  }

  const std::unique_ptr<Hub> hub_;
  Backend backend_;
  const std::vector<std::unique_ptr<grpc::Service>> services_;
  absl::Notification started_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(storage::Catalog& catalog,
                                                      const std::string& listen,
                                                      Surroundings surroundings) {
  std::string host;
  if (!listen.empty()) {
    ASSIGN_OR_RETURN(host, LoopbackHost(listen));
  }
  ASSIGN_OR_RETURN(auto hub, Hub::Open(catalog, std::move(surroundings)));
  auto server = std::make_unique<GrpcServer>(std::move(hub));
  RETURN_IF_ERROR(server->Listen(listen, host));
  return server;
}

}  // namespace ingot
