// What every engine checks before it writes.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "storage/store.h"

namespace ingot::storage {

// Keys below this one are the engine's own.
inline constexpr absl::string_view kLowestKey = "\x01";
// And from this one up there are none, so that a scan can cover them all.
inline constexpr absl::string_view kPastHighestKey = "\xff";

// The refusal that Store::Commit owes its caller when the store is at `current`, if any.
absl::Status CheckCommit(uint64_t current, uint64_t expected, uint64_t next, const Batch& batch);

// InvalidArgument if a key breaks the rules of a Batch.
absl::Status CheckKeys(const Batch& batch);

// The refusals of a Draft.
absl::Status CatalogNotEmpty();
absl::Status BegunTwice(absl::string_view domain);
absl::Status NothingBegun();

}  // namespace ingot::storage
