// The domains that one process holds open.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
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
  // Finishes the long jobs that are built on top of hub/, before any other write. May be unset.
  Domain::Work finish_jobs;
};

// The catalog's store for what belongs to no domain, such as tokens. No domain can have its name.
inline constexpr char kHubStore[] = "_hub";

// Keeps a process's domains in step with other processes that share their stores. Thread-safe.
class Sharing {
 public:
  virtual ~Sharing() = default;

  // Makes the domain's store if it is missing, and installs the domain.
  virtual absl::Status Create(const std::string& name) = 0;
  // Returns once the domains show all that has been committed so far.
  virtual absl::Status CatchUp() = 0;
  // Runs `look` while no domain that it follows moves on. `look` must be brief.
  virtual void HoldStill(absl::FunctionRef<void()> look) = 0;
  // Has the domain's owner hand it to this process, and waits for that.
  virtual absl::Status Borrow(const std::string& name) = 0;
};

// Thread-safe. Calls reach it through a Hub.
class Domains {
 public:
  // Opens each domain of `catalog`, which must outlive this, and finishes what a crash cut short.
  // One that does not open is set aside, and one with no room on its disk is opened to be read.
  static absl::StatusOr<std::unique_ptr<Domains>> Open(storage::Catalog& catalog,
                                                       Surroundings surroundings);

  // Has no domain until `sharing`, which must outlive this, installs it.
  static std::unique_ptr<Domains> Shared(storage::Catalog& catalog, Surroundings surroundings,
                                         Sharing& sharing);

  // Null unless the domain has a model.
  std::shared_ptr<Domain> Find(const std::string& name) const;
  // Those that have a model, by name.
  std::vector<std::shared_ptr<Domain>> All() const;
  // The domain may have no model yet. `name` must be valid.
  absl::StatusOr<std::shared_ptr<Domain>> FindOrCreate(const std::string& name);

  // Null unless it is shared.
  Sharing* sharing() const { return sharing_; }
  // Calls find `domain` under `name` from now on.
  void Install(const std::string& name, std::shared_ptr<Domain> domain);
  // Finishes what the last writer of `domain` left undone. It need not be installed.
  absl::Status Recover(Domain& domain);

  // The store named kHubStore. Null if there is none yet, unless `if_missing` has it made.
  absl::StatusOr<storage::Store*> HubStore(storage::IfMissing if_missing);

  // Why each domain that was set aside did not open, by name.
  const std::map<std::string, absl::Status>& unopened() const { return unopened_; }

  // Lends `fill` a draft of the catalog. What it adopts is not served until the next Open.
  absl::Status Fill(absl::FunctionRef<absl::Status(storage::Draft&)> fill);

  const Surroundings& surroundings() const { return surroundings_; }

  // Whether every domain opened, and still takes writes.
  bool healthy() const;

 private:
  Domains(storage::Catalog& catalog, Surroundings surroundings)
      : catalog_(catalog), surroundings_(std::move(surroundings)) {}

  std::shared_ptr<Domain> FindAny(const std::string& name) const;
  absl::StatusOr<std::shared_ptr<Domain>> OpenDomain(const std::string& name)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(creating_);
  absl::Status OpenAndRecover(const std::string& name);

  std::map<std::string, absl::Status> unopened_;  // Fixed once Open returns.
  Sharing* sharing_ = nullptr;
  storage::Catalog& catalog_ ABSL_GUARDED_BY(creating_);
  const Surroundings surroundings_;
  absl::Mutex creating_;  // Apart from mutex_, so that no call waits for a new store's syncs.
  std::unique_ptr<storage::Store> hub_store_ ABSL_GUARDED_BY(creating_);
  mutable absl::Mutex mutex_;
  std::map<std::string, std::shared_ptr<Domain>> domains_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ingot
