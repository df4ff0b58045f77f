// A steward's corrections to a quarantined entity.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/queue_service.pb.h"

namespace ingot {

// Applies the resolution's `remove`, then its `set`. The values are checked only when the entity
// is sent again. FailedPrecondition if it lacks a field to remove.
absl::Status ApplyFixes(const v1::Resolution& resolution, v1::Entity& entity);

}  // namespace ingot
