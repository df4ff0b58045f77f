// All that one domain keeps, as its last commit left it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/ledger/head.h"
#include "server/ledger/index.h"
#include "server/ledger/learned_index.h"
#include "server/ledger/learned_model.h"
#include "server/ledger/sealed_commit.h"
#include "server/match/rules.h"
#include "server/model/schema.h"
#include "storage/store.h"

namespace ingot {

using Clock = std::function<absl::Time()>;

// All that matching reads of an entity.
struct Traits {
  Features rules;
  std::string learned;  // Empty if the model has no learned matching.
};

struct CompiledModel {
  static absl::StatusOr<std::shared_ptr<const CompiledModel>> From(v1::Model model,
                                                                   const KeyHasher& hasher);

  // Whether matching reads a single value, a group's member or a collection.
  bool Matches(FieldNumber field) const;
  Traits TraitsOf(const Entity& entity) const;

  std::unique_ptr<const Schema> schema;
  std::unique_ptr<const Rules> rules;
  std::unique_ptr<const LearnedModel> learned;  // Null if it has none.
};

// One moment of a domain.
struct View {
  std::shared_ptr<const storage::Snapshot> snapshot;
  Head head;
  std::shared_ptr<const CompiledModel> model;  // Null until the first is applied.
};

// What a transaction hands to the store.
struct Sealed {
  std::shared_ptr<SealedCommit> commit;  // Null if nothing changed.
  std::shared_ptr<const View> view;      // As it will be.
};

// Thread-safe. It changes only through a Transaction, and through one at a time.
class Ledger {
 public:
  // `secret` is used only if the store is new.
  static absl::StatusOr<std::unique_ptr<Ledger>> Open(std::unique_ptr<storage::Store> store,
                                                      Clock clock, uint64_t secret);

  std::shared_ptr<const View> view() const;
  const KeyHasher& hasher() const { return hasher_; }

  // The index, which the first call loads. It may be ahead of any view.
  absl::StatusOr<const Index*> LoadIndex();

  // A version of the model that `view` has.
  absl::StatusOr<std::shared_ptr<const CompiledModel>> ModelAt(const View& view, int64_t version);

  // Commits and syncs, in the order of sealing. Gives the new view, which readers get if `publish`.
  absl::StatusOr<std::shared_ptr<const View>> Land(const Sealed& sealed, bool publish);

  // See Store::Purge. For the domain's writer, between commits. Publishes the same view anew.
  absl::Status Purge();

  // For a domain that another process writes, from one thread at a time. Follow brings the index
  // up to what the store now gives, and ShowFollowed then gives readers that view. They are apart
  // so that no domain shows a reference before the index of its target has it.
  absl::Status Follow();
  void ShowFollowed();

  // Makes `why` the failure, unless there is one. For a ledger that another has replaced.
  void Retire(const absl::Status& why);

  // Waits for a commit, and gives up after a while.
  void AwaitNewerThan(const View& view) const;

  // The error of the commit that failed, if one has. None succeeds after it.
  absl::Status failure() const;

 private:
  friend class Transaction;

  Ledger(std::unique_ptr<storage::Store> store, Clock clock, uint64_t secret)
      : store_(std::move(store)), clock_(std::move(clock)), hasher_(secret) {}

  void Publish(std::shared_ptr<const View> view);

  const std::unique_ptr<storage::Store> store_;
  const Clock clock_;
  const KeyHasher hasher_;
  Index index_;
  LearnedIndex learned_index_;

  absl::Mutex following_;  // Keeps the index from loading while it would have to follow.
  std::shared_ptr<const View> followed_ ABSL_GUARDED_BY(following_);  // Not yet shown, or null.

  mutable absl::Mutex mutex_;
  std::shared_ptr<const View> view_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<int64_t, std::shared_ptr<const CompiledModel>> models_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace ingot
