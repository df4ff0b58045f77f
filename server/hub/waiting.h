// Entities that wait in one domain for the target of a reference in another. No commit spans
// domains, so they go in with a commit of their own, just after the target's.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "server/hub/hub.h"
#include "server/hub/references.h"

namespace ingot {

// Lets in all that waited for `arrivals`, which are of one domain and have been committed, and
// then all that waited for those. Where another process is the writer, waits a while for it to do
// so. Not for a writer's thread.
absl::Status ReleaseAcrossDomains(Hub& hub, std::vector<EntityName> arrivals);

// Lets in what still waits in `domain` for a target that has come: after a crash between the two
// commits, or through another process.
absl::Status ReleaseOverdue(Hub& hub, Domain& domain);

}  // namespace ingot
