// A steward's own values on a record.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

// The RPC of this name.
absl::Status Edit(Hub& hub, const v1::EditRequest& request, v1::EditResponse& response);

}  // namespace ingot
