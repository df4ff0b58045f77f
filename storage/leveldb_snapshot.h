// Reading from a LevelDB, with every block checked.
#pragma once

#include <memory>

#include "storage/generation.h"
#include "storage/store.h"

namespace ingot::storage {

// The present state of `generation`, which no other thread is writing to.
std::shared_ptr<const Snapshot> TakeSnapshot(std::shared_ptr<const Generation> generation);

}  // namespace ingot::storage
