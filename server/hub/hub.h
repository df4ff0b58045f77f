// The hub as one call sees it. Each RPC is a function of one of these.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/hub/domain.h"
#include "server/ledger/caller.h"

namespace ingot {

class Domains;

// Thread-safe. It checks no rights: rpc/ has done that, and references lead into other domains.
// The domains that it gives last as long as it does.
class Hub {
 public:
  // Both must outlive it.
  Hub(Domains& domains, const Caller& caller) : domains_(domains), caller_(caller) {}

  const Caller& caller() const { return caller_; }

  // NotFound unless the domain has a model.
  absl::StatusOr<Domain*> Find(const std::string& name) const;
  // Those that have a model, by name.
  std::vector<Domain*> domains() const;
  // The domain may have no model yet. `name` must be valid.
  absl::StatusOr<Domain*> FindOrCreate(const std::string& name);

  // Find, then the domain's Read or Write for this caller.
  absl::Status Read(const std::string& domain,
                    absl::FunctionRef<absl::Status(Transaction&)> work) const;
  absl::Status Write(const std::string& domain, Domain::Work work);

  // Whether other processes share the domains, whose stores are then a round trip away.
  bool is_shared() const;
  // Returns once the domains show all that those processes have committed so far.
  absl::Status CatchUp() const;
  // Makes this process the writer of a domain, for the rare work that must write to several.
  absl::Status Borrow(const std::string& domain);

 private:
  Domain* Pin(std::shared_ptr<Domain> domain) const;

  Domains& domains_;
  const Caller& caller_;
  mutable absl::Mutex mutex_;
  // A shared domain may be replaced while a call still works with it.
  mutable absl::flat_hash_set<std::shared_ptr<Domain>> pinned_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ingot
