// Reading from a LevelDB, with every block checked.
#pragma once

#include <leveldb/db.h>

#include <cstdint>
#include <memory>

#include "storage/store.h"

namespace ingot::storage {

// The present state of `db`, which the caller knows to be at `sequence`.
std::shared_ptr<const Snapshot> TakeSnapshot(leveldb::DB& db, uint64_t sequence);

}  // namespace ingot::storage
