// Erasing records, and lifting the blocks that this leaves.
//
// An erasure is stored, and removed from its domain at one stroke. Then its mentions go, domain by
// domain, and each of those is purged. The stored erasure goes last, with a purge of its own.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/erasure_service.pb.h"
#include "server/hub/hub.h"
#include "server/monitor/log.h"

namespace ingot {

absl::Status Erase(Hub& hub, const v1::EraseRequest& request, v1::EraseResponse& response);
absl::Status Unblock(Hub& hub, const v1::UnblockRequest& request, v1::UnblockResponse& response);

// Ends the erasures that have been removed but not purged, as after a crash or on a full disk. One
// that fails again is logged and stays, since its domain is whole.
void ResumeErasures(Hub& hub, const Log& log);
// The same for one domain, which this process has just become the writer of.
void ResumeErasures(Hub& hub, const std::string& domain, const Log& log);

// For the writer: leaves nothing in the domain's files that it no longer holds.
absl::Status PurgeDomain(Transaction& txn);

}  // namespace ingot
