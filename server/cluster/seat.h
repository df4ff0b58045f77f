// One domain on one node. It follows the domain's owner, and so is ready to become it.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/cluster/lease.h"
#include "server/hub/domains.h"
#include "storage/postgres/catalog.h"
#include "storage/postgres/roster.h"

namespace ingot::cluster {

using storage::postgres::StoreRow;

// Not thread-safe. No call waits for the domain's writer: that is left to a thread of its own.
class Seat {
 public:
  // All of it must outlive the seat and the domains that it installs.
  struct Setting {
    storage::postgres::Database& database;
    Domains& domains;
    const Lease& lease;
    int64_t node = 0;
    bool keeps_warm = false;  // Whether to load the index before it is needed.
  };

  explicit Seat(const Setting& setting) : setting_(setting) {}

  // Each time that the store's row is read, Follow comes first, for all seats, and then Show.
  absl::Status Follow(const StoreRow& row);
  void Show(const StoreRow& row);

  // Finishes the jobs that it has taken, and takes no more.
  void Yield();

  // Whether it takes writes.
  bool owns() const { return state_ == State::kOwning; }
  // Whether it might commit.
  bool is_busy() const { return state_ != State::kFollowing; }
  // Whether the row still names this node, in an epoch that it has done with.
  bool has_yielded(const StoreRow& row) const { return !is_busy() && row.epoch == epoch_; }
  // When it last saw a commit or a change of owner.
  absl::Time quiet_since() const { return quiet_since_; }
  // What keeps it from opening or taking over the domain, if anything does.
  const absl::Status& trouble() const { return trouble_; }

 private:
  enum class State { kFollowing, kTaking, kOwning, kYielding };

  struct Copy {
    std::shared_ptr<Domain> domain;
    storage::postgres::LeasedStore* store = nullptr;  // The domain's.
    std::shared_ptr<std::atomic<bool>> writes;
  };

  absl::StatusOr<Copy> Open(const StoreRow& row, uint64_t sequence) const;
  absl::StatusOr<Copy> Take(const StoreRow& row, Copy copy) const;
  void FinishChange(const StoreRow& row);
  absl::Status Advance(const StoreRow& row);
  void Install(const StoreRow& row, Copy copy);
  void Note(absl::Status trouble);

  const Setting setting_;
  State state_ = State::kFollowing;
  int64_t epoch_ = -1;  // The last that it was the owner in. None is used twice.
  Copy copy_;
  StoreRow seen_;
  absl::Time quiet_since_;
  absl::Status trouble_;
  absl::Time retry_at_;
  std::future<absl::StatusOr<Copy>> change_;  // While it is taking or yielding.
};

}  // namespace ingot::cluster
