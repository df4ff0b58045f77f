// Two versions of a record, side by side. The function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/query_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status DiffRecord(Hub& hub, const v1::DiffRecordRequest& request,
                        v1::DiffRecordResponse& response);

}  // namespace ingot
