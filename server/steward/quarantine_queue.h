// Stewards at the quarantine. Each function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/queue_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status ListQuarantine(Hub& hub, const v1::ListQuarantineRequest& request,
                            v1::ListQuarantineResponse& response);
absl::Status CountQuarantine(Hub& hub, const v1::CountQuarantineRequest& request,
                             v1::CountQuarantineResponse& response);
absl::Status GetQuarantine(Hub& hub, const v1::GetQuarantineRequest& request,
                           v1::GetQuarantineResponse& response);
absl::Status ResolveQuarantine(Hub& hub, const v1::ResolveQuarantineRequest& request,
                               v1::ResolveQuarantineResponse& response);
// Commits as it goes, each entry whole.
absl::Status BulkResolveQuarantine(Hub& hub, const v1::BulkResolveQuarantineRequest& request,
                                   v1::BulkResolveQuarantineResponse& response);

}  // namespace ingot
