// A look at a LevelDB's journals before it opens them. By itself it would refuse a write that a
// power cut garbled, and miss commits that are gone from the middle of its history.
#pragma once

#include "absl/status/statusor.h"
#include "storage/disk.h"
#include "storage/leveldb_env.h"

namespace ingot::storage {

// The journals whose last record is not whole. Gives DataLoss unless what remains is the store as
// some commit left it. Whether that was the last that was answered is for the HighWaterMark to say.
absl::StatusOr<RaggedEnds> Inspect(Disk& disk, const Path& folder);

}  // namespace ingot::storage
