// A domain in numbers. The function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/query_service.pb.h"
#include "server/hub/hub.h"
#include "server/query/query_cache.h"

namespace ingot {

absl::Status GetStats(Hub& hub, QueryCache& cache, const v1::GetStatsRequest& request,
                      v1::GetStatsResponse& response);

}  // namespace ingot
