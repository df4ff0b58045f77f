// Writing a store's table, which only gains rows until old versions are swept away.
//
// Each commit adds a receipt under a key of the engine's own: a random number, by which its writer
// can tell that it landed, and the keys that it changed, which are where a sweep must look.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "storage/postgres/database.h"
#include "storage/store.h"

namespace ingot::storage::postgres {

// Store::Commit, which is also Aborted unless the store is at `epoch`. If the answer is lost, it
// finds out what happened, and says Unavailable only if the database does not come back in time.
absl::Status CommitRows(Database& database, int64_t store, int64_t epoch, uint64_t expected,
                        uint64_t next, const Batch& batch);

// Applies `part` to a store that nobody reads yet, and that is at `sequence`.
absl::Status FillRows(Database& database, int64_t store, uint64_t sequence, const Batch& part);

// Deletes every version that the last published commit does not show, whoever still reads it.
absl::Status PurgeRows(Database& database, int64_t store);

// Deletes, in all stores, versions that were superseded over `lag` ago and that no node reads. Any
// node may do so at any time. It stops early, and loses no work, if `go_on` gives false.
absl::Status CollectRows(Database& database, absl::Duration lag, absl::FunctionRef<bool()> go_on);

// A positive number that no other process will draw.
int64_t NewId();

}  // namespace ingot::storage::postgres
