// The matcher of a domain with learned matching. It holds the linked entities of active records.
// Nothing of it is stored: it is built from the records when it is first needed, and then follows
// each commit.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/learn/matcher.h"
#include "server/ledger/learned_model.h"
#include "server/record/record.h"
#include "storage/store.h"

namespace ingot {

// Thread-safe. All of its use goes through a LearnedOverlay.
class LearnedIndex {
 private:
  friend class LearnedOverlay;

  struct Shared {
    explicit Shared(learn::Matcher built) : matcher(std::move(built)) {}

    absl::Mutex mutex;
    learn::Matcher matcher;
  };

  absl::Mutex mutex_;
  std::shared_ptr<Shared> shared_ ABSL_GUARDED_BY(mutex_);
  // The model and the commit that it was last brought up to.
  std::string signature_ ABSL_GUARDED_BY(mutex_);
  uint64_t sequence_ ABSL_GUARDED_BY(mutex_) = 0;
};

// The matcher as one transaction sees it. The writer changes the shared one, so like the index it
// may be ahead of a reader. A scratch transaction that has changes works on a copy. Not
// thread-safe.
class LearnedOverlay {
 public:
  LearnedOverlay(LearnedIndex& index, bool is_scratch) : index_(index), is_scratch_(is_scratch) {}
  ~LearnedOverlay();

  // Holds an entity from now on, with these features of it.
  void Hold(const Entity& entity, std::string features);
  void Drop(EntityNumber entity);

  // `base` is the transaction's snapshot. `work` must not call this object.
  absl::Status Use(const LearnedModel& model, const storage::Snapshot& base,
                   absl::FunctionRef<absl::Status(const learn::Matcher&)> work);

  // The writer has sealed a commit on top of `from`. `model` is null if there is none.
  void Committed(const LearnedModel* model, uint64_t from, uint64_t to);

  // Has the matcher built again, after changes that were not noted here.
  void Invalidate();

 private:
  struct Change {
    EntityNumber entity;
    learn::Source source;
    std::string features;  // Empty drops it.
  };

  absl::Status Acquire(const LearnedModel& model, const storage::Snapshot& base);
  void Flush(LearnedIndex::Shared& shared);

  LearnedIndex& index_;
  const bool is_scratch_;
  std::shared_ptr<LearnedIndex::Shared> shared_;
  std::vector<Change> pending_;
  bool diverged_ = false;  // Whether shared_ has changes that no commit has.
};

}  // namespace ingot
