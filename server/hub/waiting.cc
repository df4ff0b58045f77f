#include "server/hub/waiting.h"

#include <deque>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/status_macros.h"
#include "server/hub/admission.h"
#include "server/hub/quarantine.h"

namespace ingot {

absl::Status ReleaseAcrossDomains(Hub& hub, std::vector<EntityName> arrivals) {
  std::deque<std::vector<EntityName>> rounds;
  for (rounds.push_back(std::move(arrivals)); !rounds.empty(); rounds.pop_front()) {
    const std::vector<EntityName>& targets = rounds.front();
    if (targets.empty()) continue;
    for (const std::string& name : DomainsReferringTo(hub, targets.front().domain)) {
      if (name == targets.front().domain) continue;
      ASSIGN_OR_RETURN(Domain * domain, hub.Find(name));
      // Only the writer can tell whether anything waits: it may be filing an entry just now.
      RETURN_IF_ERROR(domain->Write([&](Transaction& txn) -> absl::Status {
        if (txn.head().waiting == 0) return absl::OkStatus();
        Admission admission(hub, txn);
        for (const EntityName& target : targets) RETURN_IF_ERROR(admission.Release(target));
        rounds.push_back(admission.TakeArrivals());
        return absl::OkStatus();
      }));
    }
  }
  return absl::OkStatus();
}

absl::Status ReleaseOverdue(Hub& hub) {
  std::map<std::string, std::vector<EntityName>> arrived;
  const auto look = [&](Transaction& txn) {
    const std::string& here = txn.schema().domain();
    const auto leads_away = [&](const Field* field) { return field->target != here; };
    if (txn.head().waiting == 0 || absl::c_none_of(txn.schema().references(), leads_away)) {
      return absl::OkStatus();
    }
    return txn.Scan(Table::kQuarantine, 0,
                    [&](absl::string_view, absl::string_view stored) -> absl::StatusOr<bool> {
                      ASSIGN_OR_RETURN(const QuarantineEntry entry, DecodeEntry(txn, stored));
                      if (!entry.awaited || entry.awaited->domain == here) return true;
                      ASSIGN_OR_RETURN(const EntityNumber target,
                                       FindTarget(hub, txn, *entry.awaited));
                      if (target != 0) arrived[entry.awaited->domain].push_back(*entry.awaited);
                      return true;
                    });
  };
  for (Domain* domain : hub.domains()) RETURN_IF_ERROR(domain->Read(look));
  for (auto& [domain, targets] : arrived)
    RETURN_IF_ERROR(ReleaseAcrossDomains(hub, std::move(targets)));
  return absl::OkStatus();
}

}  // namespace ingot
