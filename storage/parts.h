// A whole snapshot in parts of a bounded size, for copying it.
#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "storage/store.h"

namespace ingot::storage {

// Gives `take` every key in order. A part ends once it has `bytes`, and the last may be empty.
absl::Status ForEachPart(const Snapshot& snapshot, size_t bytes,
                         absl::FunctionRef<absl::Status(const Batch&)> take);

}  // namespace ingot::storage
