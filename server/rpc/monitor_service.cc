#include "base/status_macros.h"
#include "ingot/v1/monitor_service.grpc.pb.h"
#include "server/cluster/node.h"
#include "server/rpc/service.h"
#include "server/rpc/services.h"

namespace ingot {
namespace {

class MonitorService final : public Backed<v1::MonitorService::Service> {
 public:
  using Backed::Backed;

  grpc::Status GetReadiness(grpc::ServerContext* context, const v1::GetReadinessRequest* request,
                            v1::GetReadinessResponse* response) override {
    return Serve(backend_, *context, *request, [&](Hub&) {
      const bool healthy =
          backend_.node == nullptr ? backend_.domains.healthy() : backend_.node->is_ready();
      const absl::MutexLock lock(&backend_.mutex);
      response->set_ready(healthy && !backend_.stopping);
      return absl::OkStatus();
    });
  }

  grpc::Status GetMetrics(grpc::ServerContext* context, const v1::GetMetricsRequest* request,
                          v1::GetMetricsResponse* response) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) -> absl::Status {
      ASSIGN_OR_RETURN(*response->mutable_text(), backend_.metrics.Text(hub));
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeMonitorService(Backend& backend) {
  return std::make_unique<MonitorService>(backend);
}

}  // namespace ingot
