// Arenas for the large messages of a stream.
#pragma once

#include <google/protobuf/arena.h>

#include "base/limits.h"

namespace ingot {

// With the default of 8 KiB a block, such a message takes hundreds of allocations.
inline google::protobuf::ArenaOptions LargeBlocks() {
  google::protobuf::ArenaOptions options;
  options.max_block_size = 256 * limits::kKiB;
  return options;
}

}  // namespace ingot
