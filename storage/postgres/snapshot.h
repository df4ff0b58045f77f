// Reading a store's table. A row is a version of a key, so a snapshot is just a sequence, and
// holds no connection.
#pragma once

#include <cstdint>
#include <memory>

#include "storage/postgres/database.h"
#include "storage/store.h"

namespace ingot::storage::postgres {

// Its reads give Unavailable once the store's horizon has passed `sequence`.
std::shared_ptr<const Snapshot> SnapshotAt(Database& database, int64_t store, uint64_t sequence);

}  // namespace ingot::storage::postgres
