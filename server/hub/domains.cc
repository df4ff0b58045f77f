#include "server/hub/domains.h"

#include <random>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/hub.h"
#include "server/hub/migration.h"
#include "server/hub/waiting.h"

namespace ingot {
namespace {

// Sets `refusal` to what each commit will be answered with, if the store can only be read.
absl::StatusOr<std::unique_ptr<storage::Store>> OpenEvenIfFull(storage::Catalog& catalog,
                                                               const std::string& name,
                                                               absl::Status& refusal) {
  absl::StatusOr<std::unique_ptr<storage::Store>> store = catalog.Open(name);
  if (!absl::IsResourceExhausted(store.status())) return store;
  refusal = absl::ResourceExhaustedError(absl::StrCat(
      store.status().message(), "; writes are refused until there is room and the hub restarts"));
  return catalog.OpenToRead(name, refusal);
}

}  // namespace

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
    if (const absl::Status opened = domains->OpenAndRecover(name); !opened.ok()) {
      domains->unopened_[name] = {opened.code(),
                                  absl::StrCat(name, " did not open: ", opened.message())};
    }
  }
  Hub hub(*domains, Caller::Trusted());
  // What cannot go in now stays in quarantine, and is tried again at the next start.
  for (Domain* domain : hub.domains()) ReleaseOverdue(hub, *domain).IgnoreError();
  return domains;
}

absl::Status Domains::OpenAndRecover(const std::string& name) {
  absl::ReleasableMutexLock creating(&creating_);
  ASSIGN_OR_RETURN(const std::shared_ptr<Domain> domain, OpenDomain(name));
  creating.Release();
  RETURN_IF_ERROR(Recover(*domain));  // A job that is half done must not be read.
  Install(name, domain);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Domain>> Domains::OpenDomain(const std::string& name) {
  absl::Status refusal;
  ASSIGN_OR_RETURN(auto store, OpenEvenIfFull(catalog_, name, refusal));
  ASSIGN_OR_RETURN(auto ledger,
                   Ledger::Open(std::move(store), surroundings_.clock, surroundings_.new_secret()));
  ledger->Retire(refusal);
  return std::make_shared<Domain>(std::move(ledger));
}

std::unique_ptr<Domains> Domains::Shared(storage::Catalog& catalog, Surroundings surroundings,
                                         Sharing& sharing) {
  auto domains = absl::WrapUnique(new Domains(catalog, std::move(surroundings)));
  domains->sharing_ = &sharing;
  return domains;
}

// A new owner of a shared domain does this too.
absl::Status Domains::Recover(Domain& domain) {
  bool is_erasing = false;
  RETURN_IF_ERROR(domain.Read(Caller::Trusted(), [&](Transaction& txn) {
    return txn.Scan(Table::kErasure, 0,
                    [&](absl::string_view, absl::string_view) { return is_erasing = true; });
  }));
  if (domain.ledger().view()->head.migration) {
    RETURN_IF_ERROR(domain.Write(Caller::Trusted(), FinishMigration));
  }
  if (is_erasing && surroundings_.finish_jobs) {
    RETURN_IF_ERROR(domain.Write(Caller::Trusted(), surroundings_.finish_jobs));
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
  if (const absl::ReaderMutexLock lock(&mutex_); domains_.size() >= limits::kDomains) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the hub has ", limits::kDomains, " domains, the most"));
  }
  if (sharing_ != nullptr) {
    RETURN_IF_ERROR(sharing_->Create(name));
    return FindAny(name);
  }
  if (unopened_.contains(name)) return unopened_.at(name);
  ASSIGN_OR_RETURN(std::shared_ptr<Domain> domain, OpenDomain(name));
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
  absl::Status refusal;
  ASSIGN_OR_RETURN(hub_store_, OpenEvenIfFull(catalog_, kHubStore, refusal));
  return hub_store_.get();
}

absl::Status Domains::Fill(absl::FunctionRef<absl::Status(storage::Draft&)> fill) {
  const absl::MutexLock creating(&creating_);
  ASSIGN_OR_RETURN(const std::unique_ptr<storage::Draft> draft, catalog_.StartDraft());
  return fill(*draft);
}

bool Domains::healthy() const {
  return unopened_.empty() &&
         absl::c_all_of(All(), [](const auto& domain) { return domain->ledger().failure().ok(); });
}

}  // namespace ingot
