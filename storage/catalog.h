// The stores of a hub, one for each domain.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/store.h"

namespace ingot::storage {

// Not thread-safe. Must outlive the stores that it opens. A domain's name is safe as a file name.
class Catalog {
 public:
  virtual ~Catalog() = default;

  // The domains that have a store, sorted.
  virtual absl::StatusOr<std::vector<std::string>> List() = 0;

  // Opens a domain's store, and creates an empty one if List() lacks it. A store that exists but
  // is damaged gives DataLoss, and is left as it is. A domain is open at most once at a time.
  virtual absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& domain) = 0;
};

// Keeps the stores in memory, for as long as the catalog lives. Reopening a domain finds its data.
std::unique_ptr<Catalog> MakeMemoryCatalog();

enum class IfMissing { kCreate, kFail };

// Keeps the stores in the data folder at `path`, which this process then holds alone. Refuses a
// folder that another process holds, that has a newer format, or that holds other files and no hub.
absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing);

}  // namespace ingot::storage
