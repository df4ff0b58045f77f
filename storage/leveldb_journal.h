// Reads the framing of LevelDB's write-ahead logs and manifests, as its doc/log_format.md gives it.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "storage/disk.h"

namespace ingot::storage {

struct JournalEnd {
  uint64_t whole_bytes = 0;  // Up to the end of the last whole record.
  bool is_ragged = false;    // Whether anything follows it.
};

// Visits the start of each whole record: its first 64 bytes, or all of a shorter one.
//
// Each record is synced before the next is written, so a power cut can spoil only the last, and
// that makes a ragged end. A bad record with the start of another after it gives DataLoss.
absl::StatusOr<JournalEnd> ReadJournal(Disk& disk, const Path& path,
                                       absl::FunctionRef<void(absl::string_view)> visit);

// The little-endian number that `bytes` spell, which are at most 8.
uint64_t LittleEndian(absl::string_view bytes);

}  // namespace ingot::storage
