// Copying a whole hub into one that this process starts.
#pragma once

#include "absl/status/status.h"
#include "client/cli/context.h"

namespace ingot::cli {

// Copies the command's hub into the empty one of `target`, and prints its stores.
absl::Status CopyHub(Context& context, const HubOptions& target);

}  // namespace ingot::cli
