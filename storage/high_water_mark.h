// LevelDB takes a lost or shortened log for a write that a crash interrupted, and opens without it.
// This file, beside the log, remembers how far the commits had got, so that the loss shows.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "storage/disk.h"

namespace ingot::storage {

// The mark is raised after a commit's sync and is not synced itself. So it costs next to nothing,
// and a power cut can leave it behind the store but never ahead.
class HighWaterMark {
 public:
  // Gives DataLoss if the store in `folder` was once past `sequence`, where it is now.
  static absl::Status Check(Disk& disk, const Path& folder, uint64_t sequence);

  static absl::StatusOr<HighWaterMark> Open(Disk& disk, const Path& folder);

  void Raise(uint64_t sequence) const;

 private:
  explicit HighWaterMark(std::unique_ptr<File> file) : file_(std::move(file)) {}

  std::unique_ptr<File> file_;
};

}  // namespace ingot::storage
