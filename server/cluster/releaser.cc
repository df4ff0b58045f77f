#include "server/cluster/releaser.h"

#include <optional>
#include <utility>

#include "base/status_macros.h"
#include "server/hub/waiting.h"

namespace ingot::cluster {
namespace {

// None if the domain refers to no other. What this node takes in itself, it releases for at once.
std::optional<uint64_t> SumOfTargets(const Domains& domains, Domain& domain,
                                     const std::set<std::string>& owned) {
  const std::shared_ptr<const View> view = domain.ledger().view();
  const Schema& schema = *view->model->schema;
  std::optional<uint64_t> sum;
  for (const Field* field : schema.references()) {
    const std::shared_ptr<Domain> target = domains.Find(field->target);
    if (target == nullptr || field->target == schema.domain()) continue;
    sum = sum.value_or(0) +
          (owned.contains(field->target) ? 0 : target->ledger().view()->snapshot->sequence());
  }
  return sum;
}

absl::Status Release(Domains& domains, Domain& domain) {
  // The writer may be filing an entry on what it saw of the targets a moment ago.
  RETURN_IF_ERROR(domain.Write(Caller::Trusted(), [](Transaction&) { return absl::OkStatus(); }));
  Hub hub(domains, Caller::Trusted());
  return ReleaseOverdue(hub, domain);
}

}  // namespace

void Releaser::Run(const std::set<std::string>& owned) {
  std::erase_if(looked_at_, [&](const auto& entry) { return !owned.contains(entry.first); });
  const std::set<std::string> before = std::exchange(owned_, owned);
  for (const std::string& name : owned) {
    const std::shared_ptr<Domain> domain = domains_.Find(name);
    if (domain == nullptr) continue;
    if (on_owning_ && !before.contains(name)) {
      Hub hub(domains_, Caller::Trusted());
      on_owning_(hub, name);
    }
    const auto sum = SumOfTargets(domains_, *domain, owned);
    const auto last = looked_at_.find(name);
    if (!sum || (last != looked_at_.end() && last->second == *sum)) continue;
    if (Release(domains_, *domain).ok()) looked_at_[name] = *sum;
  }
}

}  // namespace ingot::cluster
