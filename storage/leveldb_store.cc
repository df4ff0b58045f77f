#include "storage/leveldb_store.h"

#include <leveldb/db.h>
#include <leveldb/write_batch.h>

#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "storage/commit_rules.h"
#include "storage/high_water_mark.h"
#include "storage/key_order.h"
#include "storage/leveldb_env.h"
#include "storage/leveldb_snapshot.h"

namespace ingot::storage {
namespace {

// A domain under load holds two memtables. Large ones mean fewer compactions, and each compaction
// rewrites most of the records, because updates land all over them.
constexpr size_t kMemtableBytes = 64 * limits::kMiB;
constexpr size_t kBlockCacheBytes = 64 * limits::kMiB;
constexpr size_t kTableBytes = 32 * limits::kMiB;
constexpr int kBloomBitsPerKey = 10;

// Replaying a log of this size takes a few milliseconds.
constexpr size_t kShortLogBytes = limits::kMiB;
// With this many tables in level 0, LevelDB makes a flush wait for their compaction.
constexpr int kCrowdedLevelTables = 12;

leveldb::Slice SequenceKey() { return {"\0sequence", sizeof("\0sequence") - 1}; }

absl::StatusOr<std::unique_ptr<leveldb::DB>> OpenDb(const leveldb::Options& options,
                                                    const Path& folder) {
  leveldb::DB* db = nullptr;
  RETURN_IF_ERROR(FromLevelDb(leveldb::DB::Open(options, folder, &db)));
  return std::unique_ptr<leveldb::DB>(db);
}

absl::StatusOr<uint64_t> ReadSequence(leveldb::DB& db) {
  leveldb::ReadOptions checked;
  checked.verify_checksums = true;
  std::string text;
  const leveldb::Status status = db.Get(checked, SequenceKey(), &text);
  if (status.IsNotFound()) return 0;
  RETURN_IF_ERROR(FromLevelDb(status));
  if (uint64_t sequence = 0; absl::SimpleAtoi(text, &sequence)) return sequence;
  return FromLevelDb(leveldb::Status::Corruption("the sequence is not a number"));
}

leveldb::WriteBatch Encode(const Batch& batch, uint64_t sequence) {
  leveldb::WriteBatch encoded;
  for (const size_t i : KeyOrder(batch.changes, &Batch::Change::key)) {
    const auto& [key, value] = batch.changes[i];
    if (value) {
      encoded.Put(key, *value);
    } else {
      encoded.Delete(key);
    }
  }
  encoded.Put(SequenceKey(), absl::StrCat(sequence));
  return encoded;
}

class LevelDbStore final : public Store {
 public:
  LevelDbStore(std::unique_ptr<leveldb::DB> db, HighWaterMark mark, uint64_t sequence)
      : db_(std::move(db)), mark_(std::move(mark)), latest_(TakeSnapshot(*db_, sequence)) {}

  ~LevelDbStore() override {
    if (!failure_.ok() || bytes_written_ == 0) return;
    // A long log would slow the next opening. A short one becomes a table in level 0, and those
    // pile up if every process ends before their compaction does.
    if (bytes_written_ > kShortLogBytes || LevelZeroIsCrowded()) Flush();
  }

  absl::StatusOr<std::shared_ptr<const Snapshot>> Read() override { return Latest(); }

  absl::Status Commit(uint64_t expected, uint64_t next, const Batch& batch) override {
    absl::MutexLock committing(&commit_mutex_);
    RETURN_IF_ERROR(failure_);
    RETURN_IF_ERROR(CheckCommit(Latest()->sequence(), expected, next, batch));

    leveldb::WriteOptions synced;
    synced.sync = true;
    leveldb::WriteBatch encoded = Encode(batch, next);
    if (const absl::Status status = FromLevelDb(db_->Write(synced, &encoded)); !status.ok()) {
      // LevelDB would go on to append after a torn record, and lose those commits on reopening.
      failure_ = {status.code(),
                  absl::StrCat(status.message(), "; writes are refused until the hub restarts")};
      return failure_;
    }
    bytes_written_ += encoded.ApproximateSize();
    mark_.Raise(next);

    std::shared_ptr<const Snapshot> snapshot = TakeSnapshot(*db_, next);
    absl::MutexLock publishing(&latest_mutex_);
    latest_.swap(snapshot);
    return absl::OkStatus();
  }

 private:
  std::shared_ptr<const Snapshot> Latest() {
    absl::MutexLock lock(&latest_mutex_);
    return latest_;
  }

  bool LevelZeroIsCrowded() {
    std::string text;
    int tables = 0;
    return db_->GetProperty("leveldb.num-files-at-level0", &text) &&
           absl::SimpleAtoi(text, &tables) && tables >= kCrowdedLevelTables;
  }

  // Moves the log into a table. Compacting a range without keys is the only way to ask for that.
  void Flush() {
    const leveldb::Slice no_key;
    db_->CompactRange(&no_key, &no_key);
  }

  const std::unique_ptr<leveldb::DB> db_;

  absl::Mutex commit_mutex_;  // Held across the sync, for the next three.
  HighWaterMark mark_;
  absl::Status failure_;
  size_t bytes_written_ = 0;

  absl::Mutex latest_mutex_;
  std::shared_ptr<const Snapshot> latest_;
};

}  // namespace

LevelDbEngine::LevelDbEngine(leveldb::Env* env)
    : env_(MakeStrictEnv(env)),
      block_cache_(leveldb::NewLRUCache(kBlockCacheBytes)),
      bloom_filter_(leveldb::NewBloomFilterPolicy(kBloomBitsPerKey)) {}

leveldb::Options LevelDbEngine::Options() const {
  leveldb::Options options;
  options.env = env_.get();
  options.paranoid_checks = true;  // Otherwise a damaged log drops commits silently.
  options.write_buffer_size = kMemtableBytes;
  options.max_file_size = kTableBytes;
  options.block_cache = block_cache_.get();
  options.filter_policy = bloom_filter_.get();
  // Values are compact already. Snappy saves a third of the disk, but a load takes a fifth more
  // CPU.
  options.compression = leveldb::kNoCompression;
  return options;
}

absl::Status LevelDbEngine::Create(const Path& folder) const {
  leveldb::Options options = Options();
  options.create_if_missing = true;
  options.error_if_exists = true;
  return OpenDb(options, folder).status();
}

absl::StatusOr<std::unique_ptr<Store>> LevelDbEngine::Open(const Path& folder) const {
  if (const Path current = folder / "CURRENT"; !env_->FileExists(current)) {
    return FromLevelDb(leveldb::Status::Corruption(current.string(), "missing file"));
  }
  ASSIGN_OR_RETURN(std::unique_ptr<leveldb::DB> db, OpenDb(Options(), folder));
  ASSIGN_OR_RETURN(const uint64_t sequence, ReadSequence(*db));
  ASSIGN_OR_RETURN(HighWaterMark mark, HighWaterMark::Open(folder, sequence));
  return std::make_unique<LevelDbStore>(std::move(db), std::move(mark), sequence);
}

}  // namespace ingot::storage
