// A domain in numbers. The function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/query_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status GetStats(Hub& hub, const v1::GetStatsRequest& request, v1::GetStatsResponse& response);

}  // namespace ingot
