// The catalog on disk. A data folder holds:
//
//   FORMAT          the version of this layout and of all that is stored in it
//   domains/NAME/   a domain's store
//   staging/        a domain that is being created, and moves into domains/ once it is whole
//   draft/          the stores of a draft, which becomes domains/
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "base/limits.h"
#include "storage/catalog.h"
#include "storage/disk.h"

namespace ingot::storage {

inline constexpr int kFormatVersion = 1;

// A domain under load holds two memtables. Large ones mean fewer compactions, and each compaction
// rewrites most of the records, because updates land all over them.
inline constexpr size_t kMemtableBytes = 64 * limits::kMiB;

// As in catalog.h, on a disk that must outlive the catalog.
absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing, Disk& disk,
                                                        size_t memtable_bytes = kMemtableBytes);
absl::StatusOr<std::unique_ptr<Catalog>> OpenFolderForCopy(const std::string& path, Disk& disk);

}  // namespace ingot::storage
