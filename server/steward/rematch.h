// Today's rules and learned matching, applied to the stored records.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

// The RPC of this name. It commits as it goes, each merge whole, so after a crash it can simply
// be run again. Other writes to the domain wait for it.
absl::Status Rematch(Hub& hub, const v1::RematchRequest& request, v1::RematchResponse& response);

}  // namespace ingot
