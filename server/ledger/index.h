// A domain's index: postings, and the record that each entity is in. It lives in memory, because
// a stored key for each posting would cost more than all the rest of a write. Each commit stores
// its changes as one value, and a start adds them up.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "server/ledger/head.h"
#include "server/match/postings.h"
#include "storage/store.h"

namespace ingot {

struct IndexChanges {
  struct Filed {
    IndexKey key = 0;
    uint32_t number = 0;
    std::string sketch;
  };
  struct Placed {
    EntityNumber entity = 0;
    RecordNumber record = 0;
  };

  size_t size() const { return removed.size() + added.size() + placed.size(); }

  std::vector<Filed> removed;
  std::vector<Filed> added;
  std::vector<Placed> placed;
};

// What has been sealed, and so is committed or about to be. Thread-safe.
class Index {
 public:
  // Must succeed before any other call. Reads the store only the first time.
  absl::Status Load(const storage::Snapshot& snapshot, const Head& head);
  bool loaded() const { return loaded_; }

  // Takes in what another process has committed since `before`, which is where the index stands.
  // After an error the index is of no use.
  absl::Status Follow(const Head& before, const storage::Snapshot& snapshot, const Head& head);

  size_t Count(IndexKey key) const;
  // `visit` must not call the index.
  void Visit(IndexKey key, Postings::Visitor visit) const;
  // 0 for an unknown entity.
  RecordNumber RecordOf(EntityNumber entity) const;
  // The records that it has left since the index was loaded, for readers with an older view.
  std::vector<RecordNumber> EarlierRecordsOf(EntityNumber entity) const;

  // Adds `changes` to a commit. Where the stored changes have come to far outweigh the index, the
  // commit also puts the index as it stands in their place.
  void Store(const IndexChanges& changes, bool may_checkpoint, Head& head,
             storage::Batch& batch) const;

  void Apply(const IndexChanges& changes);

 private:
  // Applies the stored changes from `first` on.
  absl::Status Replay(const storage::Snapshot& snapshot, uint64_t first, const Head& head);
  // Becomes all that `snapshot` has, or stays as it is.
  absl::Status Reload(const storage::Snapshot& snapshot, const Head& head);
  void Place(EntityNumber entity, RecordNumber record) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Checkpoint(Head& head, storage::Batch& batch) const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  absl::Mutex loading_;
  std::atomic<bool> loaded_ = false;
  absl::Status load_failure_ ABSL_GUARDED_BY(loading_);
  mutable absl::Mutex mutex_;
  Postings postings_ ABSL_GUARDED_BY(mutex_);
  std::vector<RecordNumber> record_of_ ABSL_GUARDED_BY(mutex_);
  Postings left_
      ABSL_GUARDED_BY(mutex_);  // From the hash of an entity to the records that it left.
};

// The index as one transaction sees it, with its own changes on top. Not thread-safe.
class IndexOverlay {
 public:
  using Numbers = absl::InlinedVector<uint32_t, 2>;

  explicit IndexOverlay(const Index& base) : base_(base) {}

  void Add(IndexKey key, uint32_t number, absl::string_view sketch = "");
  void Remove(IndexKey key, uint32_t number, absl::string_view sketch = "");
  // Moves `number` from the postings `before` to those `after`. Both are sorted.
  void Refile(uint32_t number, const std::vector<Posting>& before,
              const std::vector<Posting>& after);
  void Place(EntityNumber entity, RecordNumber record) { placed_[entity] = record; }

  size_t Count(IndexKey key) const;
  void Visit(IndexKey key, Postings::Visitor visit) const;
  // In rising order.
  Numbers Find(IndexKey key) const;
  RecordNumber RecordOf(EntityNumber entity) const;

  // Hands over the changes, and starts afresh.
  IndexChanges TakeChanges();

 private:
  const Index& base_;
  Postings added_;
  Postings removed_;
  absl::flat_hash_map<EntityNumber, RecordNumber> placed_;
};

}  // namespace ingot
