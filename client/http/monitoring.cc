#include "client/http/monitoring.h"

#include "ingot/v1/monitor_service.pb.h"

namespace ingot::http {
namespace {

absl::StatusOr<Response> GetLiveness(const Call&) {
  return Response{.body = "alive\n", .type = kTextType};
}

absl::StatusOr<Response> GetReadiness(const Call& call) {
  ASSIGN_OR_RETURN(const auto answer,
                   call.hub.Call<v1::GetReadinessResponse>(v1::GetReadinessRequest()));
  if (!answer.ready()) return absl::UnavailableError("the hub is stopping, or cannot write");
  return Response{.body = "ready\n", .type = kTextType};
}

absl::StatusOr<Response> GetMetrics(const Call& call) {
  ASSIGN_OR_RETURN(const auto answer,
                   call.hub.Call<v1::GetMetricsResponse>(v1::GetMetricsRequest()));
  return Response{.body = answer.text(), .type = "text/plain; version=0.0.4"};
}

}  // namespace

std::vector<Route> MonitoringRoutes() {
  return {
      {.method = "GET",
       .path = "/healthz",
       .name = "getLiveness",
       .summary = "Ask whether the server runs. It needs no token",
       .answers = {{200, "It does", "Text", kTextType}},
       .handle = GetLiveness},
      {.method = "GET",
       .path = "/readyz",
       .name = "getReadiness",
       .summary = "Ask whether it takes writes; 503 if not. It needs no token",
       .answers = {{200, "It does", "Text", kTextType}},
       .handle = GetReadiness},
      {.method = "GET",
       .path = "/metrics",
       .name = "getMetrics",
       .summary = "Get the server's metrics",
       .answers = {{200, "Prometheus's text format", "Text", kTextType}},
       .handle = GetMetrics},
  };
}

}  // namespace ingot::http
