// Who is there and who writes what. A node holds one lease, by the database's clock, for all the
// stores that it owns.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "storage/postgres/database.h"

namespace ingot::storage::postgres {

struct NodeRow {
  int64_t id = 0;
  std::string address;  // Empty if it takes no calls from others.
  bool is_live = false;
};

struct StoreRow {
  int64_t id = 0;
  std::string name;
  int64_t owner = 0;  // A node, which may be gone, or 0.
  int64_t epoch = 0;
  uint64_t sequence = 0;
  uint64_t published = 0;  // The last commit that was not an interim one.
  int64_t heir = 0;        // A node that has asked for it, or 0.
};

// One moment of the database.
struct Roll {
  // Null if there is none.
  const NodeRow* FindLiveNode(int64_t id) const;
  const StoreRow* FindStore(const std::string& name) const;

  std::vector<NodeRow> nodes;    // By address.
  std::vector<StoreRow> stores;  // By name.
};

// One node's dealings with the rest. Thread-safe, but for Read.
class Roster {
 public:
  explicit Roster(Database& database);

  int64_t self() const { return self_; }

  // Holds the lease for `lease` from now, and reports what this process's snapshots read.
  absl::Status Renew(const std::string& address, absl::Duration lease);
  // Gives up the lease.
  absl::Status Leave();

  // No promotion of a standby can lose an epoch in it, or what another node has published.
  absl::StatusOr<Roll> Read();

  // Gives `store` to `node`, or with 0 to nobody, in a new epoch. Does nothing if its epoch has
  // moved on, or if another node owns it and holds a lease.
  absl::Status Assign(const StoreRow& store, int64_t node);
  // Makes this node its heir, unless its epoch has moved on.
  absl::Status AskFor(const StoreRow& store);

 private:
  Database& database_;
  const int64_t self_;
  std::map<int64_t, std::pair<int64_t, uint64_t>> replicated_;  // Epoch and sequence, by store.
};

}  // namespace ingot::storage::postgres
