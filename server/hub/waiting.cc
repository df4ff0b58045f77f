#include "server/hub/waiting.h"

#include <deque>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "server/hub/admission.h"
#include "server/hub/follow_up.h"
#include "server/hub/quarantine.h"

namespace ingot {
namespace {

constexpr absl::Duration kLongestWaitForRelease = absl::Seconds(3);

// The writer of `domain` follows the targets' domain, and lets them in by itself.
absl::Status AwaitRelease(Hub& hub, Domain& domain, const std::vector<EntityName>& targets) {
  RETURN_IF_ERROR(hub.CatchUp());
  const absl::Time deadline = absl::Now() + kLongestWaitForRelease;
  for (auto target = targets.begin(); target != targets.end() && absl::Now() < deadline;) {
    RETURN_IF_ERROR(domain.ledger().failure());
    RETURN_IF_ERROR(domain.Read(hub.caller(), [&](Transaction& txn) -> absl::Status {
      if (txn.head().waiting == 0) target = targets.end();
      for (; target != targets.end(); ++target) {
        RETURN_IF_ERROR(txn.LoadIndex());
        ASSIGN_OR_RETURN(const auto waiting, EntriesAwaiting(txn, *target));
        if (waiting.empty()) continue;
        domain.ledger().AwaitNewerThan(txn.base());
        break;
      }
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReleaseAcrossDomains(Hub& hub, std::vector<EntityName> arrivals) {
  std::deque<std::vector<EntityName>> rounds;
  for (rounds.push_back(std::move(arrivals)); !rounds.empty(); rounds.pop_front()) {
    const std::vector<EntityName>& targets = rounds.front();
    if (targets.empty()) continue;
    for (const std::string& name : DomainsReferringTo(hub, targets.front().domain)) {
      if (name == targets.front().domain) continue;
      ASSIGN_OR_RETURN(Domain * domain, hub.Find(name));
      if (!domain->CheckPermit().ok()) {
        AwaitRelease(hub, *domain, targets).IgnoreError();  // They go in all the same, later.
        continue;
      }
      // Only the writer can tell whether anything waits: it may be filing an entry just now.
      RETURN_IF_ERROR(FollowUp(hub, name, [&](Transaction& txn) -> absl::Status {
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

absl::Status ReleaseOverdue(Hub& hub, Domain& domain) {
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
  RETURN_IF_ERROR(domain.Read(hub.caller(), look));
  for (auto& [name, targets] : arrived) {
    RETURN_IF_ERROR(ReleaseAcrossDomains(hub, std::move(targets)));
  }
  return absl::OkStatus();
}

}  // namespace ingot
