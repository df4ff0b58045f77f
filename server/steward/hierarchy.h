// Following references between records. Each function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status ListReferrers(Hub& hub, const v1::ListReferrersRequest& request,
                           v1::ListReferrersResponse& response);
absl::Status WalkHierarchy(Hub& hub, const v1::WalkHierarchyRequest& request,
                           v1::WalkHierarchyResponse& response);

}  // namespace ingot
