// A node's life and its rounds. routing.cc has what calls wait for.
#include "server/cluster/node.h"

#include <algorithm>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "storage/postgres/commits.h"

namespace ingot::cluster {
namespace {

// NOTIFY would be prompter, but takes one lock for the whole database through each commit.
constexpr absl::Duration kPauseBetweenRounds = absl::Milliseconds(50);
constexpr absl::Duration kPauseBetweenCollections = absl::Seconds(15);
constexpr absl::Duration kCollectionLag = absl::Minutes(1);

}  // namespace

absl::StatusOr<std::unique_ptr<Node>> Node::Start(const NodeOptions& options) {
  ASSIGN_OR_RETURN(auto database,
                   storage::postgres::Database::Open(options.url, options.if_missing));
  auto node = absl::WrapUnique(new Node(options, std::move(database)));
  RETURN_IF_ERROR(node->lease_.Announce(""));
  RETURN_IF_ERROR(node->CatchUp());
  Node& self = *node;
  self.following_.emplace(kPauseBetweenRounds, [&self] { self.Tick(); });
  self.releasing_.emplace(kPauseBetweenRounds,
                          [&self] { self.releaser_.Run(self.standing()->owned); });
  self.collecting_.emplace(kPauseBetweenCollections, [&self] {
    const auto go_on = [&] { return !self.is_leaving_; };
    storage::postgres::CollectRows(*self.database_, kCollectionLag, go_on).IgnoreError();
  });
  return node;
}

Node::Node(const NodeOptions& options, std::unique_ptr<storage::postgres::Database> database)
    : options_(options),
      database_(std::move(database)),
      catalog_(storage::postgres::MakeCatalog(*database_)),
      roster_(*database_),
      lease_(roster_, options.lease),
      domains_(Domains::Shared(*catalog_, options.surroundings, *this)),
      standing_(std::make_shared<Standing>()),
      releaser_(*domains_, options.on_owning) {}

Node::~Node() {
  is_leaving_ = true;
  database_->LosePatience();
}

std::shared_ptr<const Node::Standing> Node::standing() const {
  const absl::MutexLock lock(&mutex_);
  return standing_;
}

absl::Status Node::Join(const std::string& address, std::function<void(bool)> on_readiness) {
  {
    const absl::MutexLock lock(&mutex_);
    on_readiness_ = std::move(on_readiness);
  }
  RETURN_IF_ERROR(lease_.Announce(address));
  return CatchUp();
}

void Node::Leave() {
  {
    const absl::MutexLock lock(&mutex_);
    on_readiness_ = nullptr;
  }
  if (!options_.serves) return;
  if (!is_ready()) database_->LosePatience();
  if (!lease_.Announce("").ok()) return;
  is_leaving_ = true;
  Persist(Caller::Trusted(), "the handover", [&](const Standing& now) {
    return LeastBusy(now.roll) == nullptr ||
           std::ranges::count(now.roll.stores, id(), &StoreRow::owner) == 0;
  }).IgnoreError();
}

// A round that began after this call did is as good as its own.
absl::Status Node::CatchUp() {
  const uint64_t begun = rounds_begun_;
  const absl::MutexLock lock(&rounds_);
  if (rounds_begun_ == begun) {
    ++rounds_begun_;
    last_round_ = RunRound(/*may_repeat=*/true);
  }
  return last_round_;
}

void Node::HoldStill(absl::FunctionRef<void()> look) {
  const absl::MutexLock lock(&rounds_);
  look();
}

absl::Status Node::RunRound(bool may_repeat) {
  ASSIGN_OR_RETURN(Roll roll, roster_.Read());
  std::erase_if(roll.stores, [](const StoreRow& store) { return store.name == kHubStore; });
  const Seat::Setting setting = {*database_, *domains_, lease_, id(), options_.serves};
  for (const StoreRow& store : roll.stores) {
    absl::Status followed = seats_.try_emplace(store.name, setting).first->second.Follow(store);
    // A purge may have overtaken the roll.
    if (!followed.ok()) return may_repeat ? RunRound(/*may_repeat=*/false) : followed;
  }
  for (const StoreRow& store : roll.stores) seats_.at(store.name).Show(store);
  Publish(roll);
  return Place(std::move(roll));
}

absl::Status Node::Place(Roll roll) {
  const auto is_changing = [&](const StoreRow& store) {
    return store.owner == id() && !seats_.at(store.name).owns();
  };
  for (StoreRow& store : roll.stores) {
    Seat& seat = seats_.at(store.name);
    const bool is_mine = store.owner == id();
    // A store that has never had an owner or a commit is being created by one.
    const bool is_orphan = !is_mine && (store.epoch != 0 || store.sequence != 0) &&
                           roll.FindLiveNode(store.owner) == nullptr && lease_.is_steady();
    if (is_orphan || (is_mine && seat.has_yielded(store))) {
      store.owner = 0;
      const NodeRow* heir = HeirOf(roll, store);
      if (heir == nullptr && !is_mine) continue;
      store.owner = heir == nullptr ? 0 : heir->id;
      RETURN_IF_ERROR(roster_.Assign(store, store.owner));
    } else if (is_mine && roll.FindLiveNode(store.heir) != nullptr) {
      seat.Yield();
    } else if (is_mine && options_.serves) {
      // Spreading moves one domain at a time, and interrupts no load.
      const bool spreads = absl::Now() > seat.quiet_since() + options_.lease &&
                           HasTooMany(roll, id()) && std::ranges::none_of(roll.stores, is_changing);
      if (spreads || (is_leaving_ && LeastBusy(roll) != nullptr)) seat.Yield();
    }
  }
  return absl::OkStatus();
}

void Node::Publish(Roll roll) {
  const std::shared_ptr<const Standing> before = standing();
  auto now = std::make_shared<Standing>(Standing{std::move(roll)});
  for (const auto& [name, seat] : seats_) {
    if (seat.owns()) now->owned.insert(name);
    if (!seat.trouble().ok()) now->trouble[name] = seat.trouble();
    if (seat.owns() != before->owned.contains(name)) {
      options_.log.Write(Level::kInfo, seat.owns() ? "owning" : "following", {{"domain", name}});
    }
    if (!seat.trouble().ok() && !before->trouble.contains(name)) {
      options_.log.Write(
          Level::kError, "unopened",
          {{"domain", name}, {"code", absl::StatusCodeToString(seat.trouble().code())}});
    }
  }
  const absl::MutexLock lock(&mutex_);
  standing_ = std::move(now);
}

void Node::Tick() {
  CatchUp().IgnoreError();  // The calls that need a round get its error.
  const bool ready = is_ready();
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(was_ready_, ready) == ready) return;
  options_.log.Write(ready ? Level::kInfo : Level::kError, ready ? "lease held" : "lease lost", {});
  if (on_readiness_) on_readiness_(ready);
}

}  // namespace ingot::cluster
