// Hashes of what a message says. Its bytes will not do, since a map's order in them is random.
#pragma once

#include <cstdint>

#include "ingot/v1/entity.pb.h"

namespace ingot {

// Continues the hash `seed` with the entity. Its source and its line are left out.
uint64_t Digest(uint64_t seed, const v1::Entity& entity);

}  // namespace ingot
