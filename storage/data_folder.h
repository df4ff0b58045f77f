// The catalog on disk. A data folder holds:
//
//   FORMAT            the version of this layout and of all that is stored in it
//   domains/NAME/1/   a domain's LevelDB, in a folder named for its generation
//   staging/          a domain that is being created, and moves into domains/ once it is whole
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "storage/catalog.h"

namespace leveldb {
class Env;
}

namespace ingot::storage {

inline constexpr int kFormatVersion = 1;

// OpenDataFolder, with LevelDB's I/O passing through `env`, which must outlive the catalog.
absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing, leveldb::Env* env);

}  // namespace ingot::storage
