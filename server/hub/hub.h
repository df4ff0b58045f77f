// The domains of one hub.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/hub/domain.h"
#include "storage/catalog.h"

namespace ingot {

// What a hub takes from the world, so that a test can supply it.
struct Surroundings {
  // The system's clock and randomness.
  static Surroundings Real();

  Clock clock;
  std::function<uint64_t()> new_secret;
};

// Thread-safe. Domains last as long as the hub.
class Hub {
 public:
  // Opens each domain of `catalog`, which must outlive the hub, and finishes any change of model
  // that a crash cut short.
  static absl::StatusOr<std::unique_ptr<Hub>> Open(storage::Catalog& catalog,
                                                   Surroundings surroundings);

  // NotFound unless the domain has a model.
  absl::StatusOr<Domain*> Find(const std::string& name) const;
  // Those that have a model, by name.
  std::vector<Domain*> domains() const;
  // The domain may have no model yet. `name` must be valid.
  absl::StatusOr<Domain*> FindOrCreate(const std::string& name);

  // Find, then the domain's Read.
  absl::Status Read(const std::string& domain,
                    absl::FunctionRef<absl::Status(Transaction&)> work) const;

  // Whether every domain still takes writes.
  bool healthy() const;

 private:
  Hub(storage::Catalog& catalog, Surroundings surroundings)
      : catalog_(catalog), surroundings_(std::move(surroundings)) {}

  storage::Catalog& catalog_;
  const Surroundings surroundings_;
  absl::Mutex creating_;  // Apart from mutex_, so that no call waits for a new store's syncs.
  mutable absl::Mutex mutex_;
  std::map<std::string, std::unique_ptr<Domain>> domains_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ingot
