// The stores of a hub, one for each domain.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/store.h"

namespace ingot::storage {

// Whole stores that are built aside from parts, to fill an empty catalog. Until Adopt, the catalog
// shows none of them, and a crash or the draft's destruction throws them away. After any error a
// draft is of no more use. Not thread-safe; must not outlive its catalog.
class Draft {
 public:
  virtual ~Draft() = default;

  // Begins a store that will be at `sequence`, which may be 0, and so ends the one before.
  // InvalidArgument if the draft has a store of that name.
  virtual absl::Status Begin(const std::string& domain, uint64_t sequence) = 0;

  // Applies a part to the store that was begun last. InvalidArgument if there is none, or if a key
  // breaks the rules of a Batch.
  virtual absl::Status Add(const Batch& part) = 0;

  // Makes the stores the catalog's, durably: all of them, or after a crash or an error perhaps
  // none. FailedPrecondition if the catalog has gained a store meanwhile.
  virtual absl::Status Adopt() = 0;
};

// Not thread-safe. Must outlive the stores that it opens. A domain's name is safe as a file name.
class Catalog {
 public:
  virtual ~Catalog() = default;

  // The domains that have a store, sorted.
  virtual absl::StatusOr<std::vector<std::string>> List() = 0;

  // Opens a domain's store, and creates an empty one if List() lacks it. A store that exists but
  // is damaged gives DataLoss, and is left as it is. A domain is open at most once at a time.
  virtual absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& domain) = 0;

  // For a store that Open refused with `refusal` for want of room: opens it without writing, and
  // answers each commit with that refusal. An engine that cannot do so returns it at once.
  virtual absl::StatusOr<std::unique_ptr<Store>> OpenToRead(const std::string& /*domain*/,
                                                            const absl::Status& refusal) {
    return refusal;
  }

  // FailedPrecondition unless List() is empty. There is at most one draft at a time.
  virtual absl::StatusOr<std::unique_ptr<Draft>> StartDraft() = 0;
};

// Keeps the stores in memory, for as long as the catalog lives. Reopening a domain finds its data.
std::unique_ptr<Catalog> MakeMemoryCatalog();

enum class IfMissing { kCreate, kFail };

// Keeps the stores in the data folder at `path`, which this process then holds alone. Refuses a
// folder that another process holds, that has a newer format, or that holds other files and no hub.
absl::StatusOr<std::unique_ptr<Catalog>> OpenDataFolder(const std::string& path,
                                                        IfMissing if_missing);

// A catalog for a draft to fill, in a folder that is missing or empty. The folder becomes a data
// folder only when the draft is adopted, so a copy that was cut short never opens.
absl::StatusOr<std::unique_ptr<Catalog>> OpenFolderForCopy(const std::string& path);

}  // namespace ingot::storage
