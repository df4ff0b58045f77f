// Copying a whole hub into one that this process starts.
#pragma once

#include <functional>

#include "absl/status/status.h"
#include "client/cli/context.h"

namespace ingot::cli {

// Copies the command's hub into the empty one of `target`, and prints its stores.
// Once all is sent, an error of `last_check` leaves the target empty.
absl::Status CopyHub(Context& context, const HubOptions& target,
                     const std::function<absl::Status()>& last_check = nullptr);

}  // namespace ingot::cli
