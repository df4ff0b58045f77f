// Learning a domain's matching from what it holds.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/learning_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

// The RPC of this name. It learns from a snapshot, while writes go on.
absl::Status Train(Hub& hub, const v1::TrainRequest& request, v1::TrainResponse& response);

}  // namespace ingot
