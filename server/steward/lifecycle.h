// Ending a record, bringing it back, and renaming its entities. Each is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/steward_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status EndRecord(Hub& hub, const v1::EndRecordRequest& request,
                       v1::EndRecordResponse& response);
absl::Status RestoreRecord(Hub& hub, const v1::RestoreRecordRequest& request,
                           v1::RestoreRecordResponse& response);
absl::Status Rekey(Hub& hub, const v1::RekeyRequest& request, v1::RekeyResponse& response);

}  // namespace ingot
