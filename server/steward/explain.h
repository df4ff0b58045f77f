// Where a record's values and links come from.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

// The RPC of this name. Its reasons are those that computing the record gives, not a second guess.
absl::Status Explain(Hub& hub, const v1::ExplainRequest& request, v1::ExplainResponse& response);

}  // namespace ingot
