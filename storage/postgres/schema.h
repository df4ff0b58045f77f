// The tables and functions that a hub keeps in the first schema of the search path.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "storage/catalog.h"
#include "storage/postgres/link.h"

namespace ingot::storage::postgres {

// Makes them if they are missing and may be made, and checks their format.
absl::Status PrepareSchema(Link& link, IfMissing if_missing);

// The table with the rows of a store.
std::string TableOf(int64_t store);

// Returns once all that `link` has seen is on any synchronous standby. A commit that is still
// waiting for one becomes visible if the primary restarts, and a promotion could then lose it.
absl::Status AwaitStandby(Link& link);

}  // namespace ingot::storage::postgres
