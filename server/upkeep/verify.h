// Checking all that a hub stores, on a snapshot and while it serves. Operators and tests share it.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/upkeep_service.pb.h"
#include "server/hub/domains.h"
#include "server/hub/hub.h"

namespace ingot {

// `hub` is a view of `domains`. It holds one record at a time, and 20 bytes for each entity.
// Writes to a domain wait while its index is summed up.
absl::Status Verify(Hub& hub, Domains& domains, const v1::VerifyRequest& request,
                    v1::VerifyResponse& response);

}  // namespace ingot
