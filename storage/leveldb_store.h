// The LevelDB engine: a Store in a folder, its home, which holds:
//
//   N/      the store, in a folder named for its generation. If there are several, the highest
//   next/   the generation that a purge is writing, which gets its number once it is whole
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "storage/disk.h"
#include "storage/generation.h"
#include "storage/store.h"

namespace ingot::storage {

// Starts a store in `home`, at `sequence`. It is to be closed before the store is opened.
Generation::Opened CreateStore(const LevelDbEngine& engine, const Path& home, uint64_t sequence);

// Also clears away what an interrupted purge left.
absl::StatusOr<std::unique_ptr<Store>> OpenStore(const LevelDbEngine& engine, const Path& home);

// Writes nothing, and answers each commit with `refusal`.
absl::StatusOr<std::unique_ptr<Store>> OpenStoreToRead(const LevelDbEngine& engine,
                                                       const Path& home, absl::Status refusal);

}  // namespace ingot::storage
