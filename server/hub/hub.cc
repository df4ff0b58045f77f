#include "server/hub/hub.h"

#include <random>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/hub/migration.h"
#include "server/hub/waiting.h"

namespace ingot {

Surroundings Surroundings::Real() {
  const auto new_secret = [] {
    std::random_device device;
    return std::uniform_int_distribution<uint64_t>()(device);
  };
  return {absl::Now, new_secret};
}

absl::StatusOr<std::unique_ptr<Hub>> Hub::Open(storage::Catalog& catalog,
                                               Surroundings surroundings) {
  auto hub = absl::WrapUnique(new Hub(catalog, std::move(surroundings)));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, catalog.List());
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(Domain * domain, hub->FindOrCreate(name));
    if (domain->ledger().view()->head.migration) RETURN_IF_ERROR(domain->Write(FinishMigration));
  }
  RETURN_IF_ERROR(ReleaseOverdue(*hub));
  return hub;
}

absl::StatusOr<Domain*> Hub::Find(const std::string& name) const {
  {
    const absl::ReaderMutexLock lock(&mutex_);
    const auto found = domains_.find(name);
    if (found != domains_.end() && found->second->ledger().view()->model)
      return found->second.get();
  }
  const std::string known = absl::StrJoin(domains(), ", ", [](std::string* out, Domain* domain) {
    *out += domain->ledger().view()->model->schema->domain();
  });
  return absl::NotFoundError(absl::StrCat(
      "there is no domain \"", Shorten(name, limits::kNameBytes), "\"; ",
      known.empty() ? "apply a model first" : "the hub has " + Shorten(known, limits::kKiB)));
}

std::vector<Domain*> Hub::domains() const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<Domain*> modelled;
  for (const auto& [name, domain] : domains_) {
    if (domain->ledger().view()->model) modelled.push_back(domain.get());
  }
  return modelled;
}

absl::StatusOr<Domain*> Hub::FindOrCreate(const std::string& name) {
  const absl::MutexLock creating(&creating_);
  {
    const absl::ReaderMutexLock lock(&mutex_);
    if (const auto found = domains_.find(name); found != domains_.end()) return found->second.get();
  }
  ASSIGN_OR_RETURN(auto store, catalog_.Open(name));
  ASSIGN_OR_RETURN(auto ledger,
                   Ledger::Open(std::move(store), surroundings_.clock, surroundings_.new_secret()));
  const absl::MutexLock lock(&mutex_);
  return (domains_[name] = std::make_unique<Domain>(std::move(ledger))).get();
}

absl::Status Hub::Read(const std::string& domain,
                       absl::FunctionRef<absl::Status(Transaction&)> work) const {
  ASSIGN_OR_RETURN(Domain * found, Find(domain));
  return found->Read(work);
}

bool Hub::healthy() const {
  return absl::c_all_of(domains(), [](Domain* domain) { return domain->ledger().failure().ok(); });
}

}  // namespace ingot
