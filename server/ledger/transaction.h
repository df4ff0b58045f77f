// A domain as one piece of work sees it: a view, with the work's own changes on top. They reach
// the store in one synced commit, or never, which is all that a read or a dry run is.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "server/ledger/caller.h"
#include "server/ledger/index.h"
#include "server/ledger/keys.h"
#include "server/ledger/ledger.h"
#include "server/ledger/log.h"
#include "server/record/diff.h"
#include "server/record/record.h"

namespace ingot {

// An entity and the record that it is in. Both are null if there is none.
struct Placed {
  Record* record = nullptr;
  Entity* entity = nullptr;

  bool linked() const { return entity != nullptr && entity->linked; }
};

// Not thread-safe. Pointers to records last until the next Shelve, Seal or commit.
class Transaction {
 public:
  enum class Kind {
    kDurable,  // For the domain's writer alone.
    kScratch,  // Any number at once. Commits stay in memory.
  };

  // `caller` must last until the next Serve, or for as long as work is done.
  Transaction(Ledger& ledger, Kind kind, const Caller& caller);

  // Who the work is for. Versions are made in that name.
  const Caller& caller() const { return *caller_; }
  void Serve(const Caller& caller) { caller_ = &caller; }

  Ledger& ledger() const { return ledger_; }
  const View& base() const { return *base_; }
  bool is_scratch() const { return kind_ == Kind::kScratch; }
  const KeyHasher& hasher() const { return ledger_.hasher(); }
  Head& head() { return head_; }
  // The head goes with any commit. This makes one where nothing else has changed.
  void SaveHead() { changed_ = true; }
  // The domain's sequence with this transaction's changes so far.
  uint64_t sequence() const;

  const std::shared_ptr<const CompiledModel>& model() const { return model_; }
  const Schema& schema() const { return *model_->schema; }
  const Rules& rules() const { return *model_->rules; }
  const LearnedModel* learned() const { return model_->learned.get(); }
  // Makes `model`, the next version, the current one.
  void UseModel(std::shared_ptr<const CompiledModel> model);
  // Undoes UseModel, where nothing has been stored under the newer model.
  void RevertModel(std::shared_ptr<const CompiledModel> model);

  // The time of the commit.
  Nanos now();
  // A time that is later than each one before it.
  Nanos NextArrival();

  // Plain stored values.
  absl::StatusOr<std::optional<std::string>> Get(const std::string& key) const;
  void Put(std::string key, std::string value);
  void Delete(std::string key);
  // Visits a table from `first` on, as the base has it, until `visit` gives false or an error.
  // A scratch transaction stops once its caller has gone.
  absl::Status Scan(
      Table table, uint64_t first,
      absl::FunctionRef<absl::StatusOr<bool>(absl::string_view key, absl::string_view value)> visit)
      const;

  // The index may be used once LoadIndex has succeeded. The calls below see to that themselves.
  absl::Status LoadIndex() { return ledger_.LoadIndex().status(); }
  IndexOverlay& index() { return index_; }

  // Learned matching, if the model has it, holds the links of active records. `features` are what
  // the model makes of the entity.
  void HoldInMatcher(const Entity& entity, std::string features);
  void DropFromMatcher(EntityNumber entity);
  // After changes that those two have not been told of.
  void ForgetMatcher() { matcher_.Invalidate(); }
  // The model must have learned matching. `work` may read records, and must change none.
  absl::Status UseMatcher(absl::FunctionRef<absl::Status(const learn::Matcher&)> work);

  // Reads records in one call to the store, ahead of their use.
  absl::Status Prefetch(std::vector<RecordNumber> numbers);
  absl::StatusOr<Record*> Load(RecordNumber number);
  absl::StatusOr<Placed> LoadEntity(EntityNumber number);
  absl::StatusOr<Placed> FindEntity(absl::string_view source, absl::string_view id);

  Record& NewRecord();
  // Puts an entity into a record. A new one gets its number, and can be found from then on.
  Entity& Insert(Record& record, Entity entity);
  // Marks a record whose entities have changed.
  void Save(const Record& record);
  // Makes `after` what the record shows, as a new version if `diff` or the state calls for one.
  // Returns whether it did.
  bool Revise(Record& record, Golden after, Diff diff, Authorship authorship);

  // Keeps an encoded Outranked. The commit gives it a sequence, after those of its log entries.
  void NoteOutranked(std::string note);

  // Packs the loaded records into their stored form. Done often, it keeps the work within the
  // processor's cache.
  void Shelve();
  // Hands over the changes so far, for Ledger::Land, and goes on as if they were committed. The
  // index has them at once. What it sealed before must have been landed and published.
  Sealed Seal() { return Seal(/*publish=*/true); }
  // Commits, but leaves readers with what they saw, so that a long job shows all at once.
  // The postings that it removes stay in the index until then, for this transaction too.
  absl::Status Checkpoint();
  // After an error the transaction is of no use.
  absl::Status Commit();
  // How many records have been loaded since the last Shelve.
  size_t records_held() const { return records_.size(); }
  // Roughly the memory that a scratch transaction's commits hold.
  size_t scratch_bytes() const { return scratch_bytes_; }

 private:
  struct Cached {
    Record record;
    bool changed = false;
  };

  Sealed Seal(bool publish);
  absl::Status Settle(bool publish);
  void FileReferences(const Record& record, const Golden& after);

  Ledger& ledger_;
  const Kind kind_;
  const Caller* caller_;
  std::shared_ptr<const View> base_;
  Head head_;
  std::shared_ptr<const CompiledModel> model_;
  uint64_t sequence_;
  std::optional<Nanos> now_;
  bool changed_ = false;
  bool is_ahead_ = false;  // Whether base_ is a sealed commit.
  size_t scratch_bytes_ = 0;

  absl::flat_hash_map<RecordNumber, std::unique_ptr<Cached>> records_;
  absl::flat_hash_map<std::string, std::optional<std::string>> values_;
  absl::flat_hash_map<RecordNumber, std::string> prefetched_;
  IndexOverlay index_;
  LearnedOverlay matcher_;
  IndexChanges withheld_;  // Removals that readers of the published view must not see yet.
  LogWriter log_;
  std::vector<std::string> outranked_;
};

// Where the index has the entity of this name.
IndexKey LinkKey(const KeyHasher& hasher, absl::string_view source, absl::string_view id);

// Where the index has the records that refer to an entity, whose number is a reference's value.
IndexKey ReferrerKey(const KeyHasher& hasher, absl::string_view domain, absl::string_view entity);

}  // namespace ingot
