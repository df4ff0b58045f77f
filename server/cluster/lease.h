// A node's lease, as the node itself can know it. Commits do not rely on this: each is fenced.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/cluster/ticker.h"
#include "storage/postgres/roster.h"

namespace ingot::cluster {

// Thread-safe.
class Lease {
 public:
  // Keeps it renewed from a thread of its own.
  Lease(storage::postgres::Roster& roster, absl::Duration length);
  // Gives it up, so that no other node has to wait for its end.
  ~Lease();

  // Renews it now. From then on other nodes are to call `address`, or if it is empty not to call.
  absl::Status Announce(const std::string& address);

  bool is_held() const { return Steady::now() < held_until_.load(); }
  // Whether it has been renewed in good time for a while. After an outage of the database all
  // leases have ended, and the other nodes deserve as long to come back.
  bool is_steady() const { return is_held() && Steady::now() >= steady_from_.load(); }

 private:
  using Steady = std::chrono::steady_clock;

  absl::Status Renew() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  storage::postgres::Roster& roster_;
  const absl::Duration length_;
  std::atomic<Steady::time_point> held_until_;
  std::atomic<Steady::time_point> steady_from_;
  absl::Mutex mutex_;
  std::string address_ ABSL_GUARDED_BY(mutex_);
  std::optional<Ticker> renewer_;
};

}  // namespace ingot::cluster
