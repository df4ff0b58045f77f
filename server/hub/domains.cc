#include "server/hub/domains.h"

#include <random>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/memory/memory.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "server/hub/hub.h"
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

absl::StatusOr<std::unique_ptr<Domains>> Domains::Open(storage::Catalog& catalog,
                                                       Surroundings surroundings) {
  auto domains = absl::WrapUnique(new Domains(catalog, std::move(surroundings)));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, catalog.List());
  for (const std::string& name : names) {
    if (name == kHubStore) continue;
    ASSIGN_OR_RETURN(const std::shared_ptr<Domain> domain, domains->FindOrCreate(name));
    RETURN_IF_ERROR(domains->Recover(*domain));
  }
  Hub hub(*domains, Caller::Trusted());
  for (Domain* domain : hub.domains()) RETURN_IF_ERROR(ReleaseOverdue(hub, *domain));
  return domains;
}

std::unique_ptr<Domains> Domains::Shared(storage::Catalog& catalog, Surroundings surroundings,
                                         Sharing& sharing) {
  auto domains = absl::WrapUnique(new Domains(catalog, std::move(surroundings)));
  domains->sharing_ = &sharing;
  return domains;
}

// A new owner of a shared domain does this too.
absl::Status Domains::Recover(Domain& domain) {
  if (domain.ledger().view()->head.migration) {
    RETURN_IF_ERROR(domain.Write(Caller::Trusted(), FinishMigration));
  }
  return absl::OkStatus();
}

std::shared_ptr<Domain> Domains::Find(const std::string& name) const {
  std::shared_ptr<Domain> domain = FindAny(name);
  return domain != nullptr && domain->ledger().view()->model ? domain : nullptr;
}

std::shared_ptr<Domain> Domains::FindAny(const std::string& name) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = domains_.find(name);
  return found == domains_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<Domain>> Domains::All() const {
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<std::shared_ptr<Domain>> modelled;
  for (const auto& [name, domain] : domains_) {
    if (domain->ledger().view()->model) modelled.push_back(domain);
  }
  return modelled;
}

absl::StatusOr<std::shared_ptr<Domain>> Domains::FindOrCreate(const std::string& name) {
  const absl::MutexLock creating(&creating_);
  if (std::shared_ptr<Domain> found = FindAny(name)) return found;
  if (sharing_ != nullptr) {
    RETURN_IF_ERROR(sharing_->Create(name));
    return FindAny(name);
  }
  ASSIGN_OR_RETURN(auto store, catalog_.Open(name));
  ASSIGN_OR_RETURN(auto ledger,
                   Ledger::Open(std::move(store), surroundings_.clock, surroundings_.new_secret()));
  auto domain = std::make_shared<Domain>(std::move(ledger));
  Install(name, domain);
  return domain;
}

void Domains::Install(const std::string& name, std::shared_ptr<Domain> domain) {
  const absl::MutexLock lock(&mutex_);
  domains_[name].swap(domain);
}

absl::StatusOr<storage::Store*> Domains::HubStore(storage::IfMissing if_missing) {
  const absl::MutexLock creating(&creating_);
  if (hub_store_ != nullptr) return hub_store_.get();
  if (if_missing == storage::IfMissing::kFail) {
    ASSIGN_OR_RETURN(const std::vector<std::string> names, catalog_.List());
    if (!absl::c_linear_search(names, kHubStore)) return nullptr;
  }
  ASSIGN_OR_RETURN(hub_store_, catalog_.Open(kHubStore));
  return hub_store_.get();
}

bool Domains::healthy() const {
  return absl::c_all_of(All(), [](const auto& domain) { return domain->ledger().failure().ok(); });
}

}  // namespace ingot
