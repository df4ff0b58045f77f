// What a call waits for on a node: a view that is fresh enough, or the owner of its domain.
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "server/cluster/node.h"

namespace ingot::cluster {
namespace {

constexpr absl::Duration kPauseWhileWaiting = absl::Milliseconds(10);
constexpr absl::Duration kLongestWaitPastLease = absl::Seconds(10);

absl::Status TroubleWith(const Node::Standing& now, const std::string& domain) {
  const auto found = now.trouble.find(domain);
  return found == now.trouble.end() ? absl::OkStatus() : found->second;
}

}  // namespace

absl::Status Node::Create(const std::string& name) {
  RETURN_IF_ERROR(catalog_->Open(name).status());
  return Persist(Caller::Trusted(), "the new domain",
                 [&](const Standing& now) -> absl::StatusOr<bool> {
                   RETURN_IF_ERROR(TroubleWith(now, name));
                   const StoreRow* store = now.roll.FindStore(name);
                   if (store == nullptr) return false;
                   if (store->epoch == 0) RETURN_IF_ERROR(roster_.Assign(*store, id()));
                   return now.owned.contains(name) || (store->epoch != 0 && store->owner != id());
                 });
}

absl::Status Node::Borrow(const std::string& name) {
  const auto is_here = [&](const Standing& now) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(TroubleWith(now, name));
    const StoreRow* store = now.roll.FindStore(name);
    if (store == nullptr || now.owned.contains(name)) return true;
    if (store->owner != id() && store->heir != id()) RETURN_IF_ERROR(roster_.AskFor(*store));
    return false;
  };
  return Persist(Caller::Trusted(), "another node to hand over a domain", is_here);
}

absl::Status Node::AwaitFresh(const std::string& domain, std::optional<uint64_t> sequence,
                              const Caller& caller) {
  const auto shows = [&](uint64_t wanted) {
    const std::shared_ptr<Domain> found = domains_->Find(domain);
    return found != nullptr && found->ledger().failure().ok() &&
           found->ledger().view()->snapshot->sequence() >= wanted;
  };
  if (sequence && shows(*sequence)) return absl::OkStatus();
  std::optional<uint64_t> latest;
  return Persist(caller, "a fresh view", [&](const Standing& now) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(TroubleWith(now, domain));
    const StoreRow* store = now.roll.FindStore(domain);
    if (store == nullptr || store->published == 0) return true;
    if (!latest) latest = store->published;
    if (sequence > latest) {
      return absl::InvalidArgumentError(absl::StrCat("the read is to show sequence ", *sequence,
                                                     ", but the domain is at ", *latest));
    }
    return shows(*latest);
  });
}

absl::StatusOr<std::optional<NodeRow>> Node::AwaitOwner(
    const std::string& domain, const Caller& caller,
    absl::FunctionRef<bool(const NodeRow&)> reachable) {
  std::optional<NodeRow> other;
  std::string unreached;  // The owner's address, if that is all that was amiss.
  const auto is_found = [&](const Standing& now) -> absl::StatusOr<bool> {
    unreached.clear();
    const StoreRow* store = now.roll.FindStore(domain);
    const NodeRow* owner = store ? now.roll.FindLiveNode(store->owner) : LeastBusy(now.roll);
    if (store == nullptr && (owner == nullptr || owner->id == id())) return true;
    if (owner != nullptr && owner->id != id()) {
      if (!owner->address.empty() && reachable(*owner)) other = *owner;
      if (!other) unreached = owner->address;
      return other.has_value();
    }
    RETURN_IF_ERROR(TroubleWith(now, domain));
    if (owner == nullptr) RETURN_IF_ERROR(Claim(now.roll, *store));
    return now.owned.contains(domain) && is_ready();
  };
  const absl::Status found = Persist(caller, "a node that writes to the domain", is_found);
  if (absl::IsUnavailable(found) && !unreached.empty()) {
    return absl::UnavailableError(absl::StrCat(
        found.message(), ". This node cannot call the owner at ", unreached,
        ": each node needs an --advertise of its own, and the same authority in --tls"));
  }
  RETURN_IF_ERROR(found);
  return other;
}

// Rounds leave a store with no owner only if it is empty, or if no node serves.
absl::Status Node::Claim(const Roll& roll, const StoreRow& store) {
  if (store.owner == id() || !lease_.is_steady()) return absl::OkStatus();
  const NodeRow* heir = LeastBusy(roll);
  return roster_.Assign(store, heir == nullptr ? id() : heir->id);
}

// Runs rounds until one is as wanted.
absl::Status Node::Persist(const Caller& caller, absl::string_view awaited,
                           absl::FunctionRef<absl::StatusOr<bool>(const Standing&)> is_done) {
  const absl::Duration patience = options_.lease + kLongestWaitPastLease;
  for (const absl::Time deadline = absl::Now() + patience;; absl::SleepFor(kPauseWhileWaiting)) {
    RETURN_IF_ERROR(CatchUp());
    ASSIGN_OR_RETURN(const bool done, is_done(*standing()));
    if (done) return absl::OkStatus();
    RETURN_IF_ERROR(caller.CheckWaiting());
    if (absl::Now() < deadline) continue;
    return absl::UnavailableError(absl::StrCat("waited ", absl::FormatDuration(patience), " for ",
                                               awaited, "; see `ingot status`"));
  }
}

}  // namespace ingot::cluster
