// One of the processes that share a hub in PostgreSQL. They agree through the database alone.
//
// A node works in rounds. Each reads the roll of nodes and stores, brings the domains up to it, and
// finds owners for those that have none. Rounds run all the time, and whenever a call needs one.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/cluster/lease.h"
#include "server/cluster/placement.h"
#include "server/cluster/releaser.h"
#include "server/cluster/seat.h"
#include "server/cluster/ticker.h"
#include "server/hub/domains.h"
#include "server/monitor/log.h"

namespace ingot::cluster {

struct NodeOptions {
  std::string url;
  storage::IfMissing if_missing = storage::IfMissing::kFail;
  absl::Duration lease = absl::Seconds(5);
  // Otherwise it runs inside a command, and writes only if no node serves.
  bool serves = false;
  Log log;
  Surroundings surroundings = Surroundings::Real();
  // Called in the background for each domain that it has taken over. May be unset.
  Releaser::OnOwning on_owning;
};

// Thread-safe.
class Node final : public Sharing {
 public:
  // What the last round found.
  struct Standing {
    Roll roll;
    std::set<std::string> owned;                  // The domains whose writes it takes.
    std::map<std::string, absl::Status> trouble;  // Those that it cannot open or take over.
  };

  // Opens every domain, and owns none yet.
  static absl::StatusOr<std::unique_ptr<Node>> Start(const NodeOptions& options);
  ~Node() override;

  Domains& domains() { return *domains_; }
  int64_t id() const { return roster_.self(); }
  std::shared_ptr<const Standing> standing() const;
  // Whether it is in touch with the database.
  bool is_ready() const { return lease_.is_held(); }

  // Offers to own domains, and to take their calls at `address`. Until Leave, `on_readiness` hears
  // of each change of is_ready().
  absl::Status Join(const std::string& address, std::function<void(bool)> on_readiness);
  // Hands its domains to the other nodes, if there are any.
  void Leave();

  absl::Status Create(const std::string& name) override;
  absl::Status CatchUp() override;
  void HoldStill(absl::FunctionRef<void()> look) override;
  absl::Status Borrow(const std::string& name) override;

  // Returns once `domain` shows `sequence`. With none, or if that takes a round, it shows all that
  // has been committed so far, as do the other domains. `domain` need not exist.
  absl::Status AwaitFresh(const std::string& domain, std::optional<uint64_t> sequence,
                          const Caller& caller);

  // The node that writes to `domain`, or would create it; none if it is this one. Waits for a
  // takeover while there is no owner that is `reachable`.
  absl::StatusOr<std::optional<NodeRow>> AwaitOwner(
      const std::string& domain, const Caller& caller,
      absl::FunctionRef<bool(const NodeRow&)> reachable);

 private:
  Node(const NodeOptions& options, std::unique_ptr<storage::postgres::Database> database);

  absl::Status RunRound(bool may_repeat) ABSL_EXCLUSIVE_LOCKS_REQUIRED(rounds_);
  absl::Status Place(Roll roll) ABSL_EXCLUSIVE_LOCKS_REQUIRED(rounds_);
  void Publish(Roll roll) ABSL_EXCLUSIVE_LOCKS_REQUIRED(rounds_);
  absl::Status Claim(const Roll& roll, const StoreRow& store);
  absl::Status Persist(const Caller& caller, absl::string_view awaited,
                       absl::FunctionRef<absl::StatusOr<bool>(const Standing&)> is_done);
  void Tick();

  const NodeOptions options_;
  const std::unique_ptr<storage::postgres::Database> database_;
  const std::unique_ptr<storage::Catalog> catalog_;
  storage::postgres::Roster roster_;
  Lease lease_;
  const std::unique_ptr<Domains> domains_;
  std::atomic<bool> is_leaving_ = false;

  absl::Mutex rounds_;  // Held through each.
  std::atomic<uint64_t> rounds_begun_ = 0;
  absl::Status last_round_ ABSL_GUARDED_BY(rounds_);
  std::map<std::string, Seat> seats_ ABSL_GUARDED_BY(rounds_);

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Standing> standing_ ABSL_GUARDED_BY(mutex_);
  std::function<void(bool)> on_readiness_ ABSL_GUARDED_BY(mutex_);
  bool was_ready_ ABSL_GUARDED_BY(mutex_) = true;

  Releaser releaser_;
  std::optional<Ticker> following_;
  std::optional<Ticker> releasing_;
  std::optional<Ticker> collecting_;
};

}  // namespace ingot::cluster
