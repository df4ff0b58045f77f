// One LevelDB in one folder, at a sequence. A store has one at a time, and Purge replaces it.
#pragma once

#include <leveldb/cache.h>
#include <leveldb/db.h>
#include <leveldb/filter_policy.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "storage/disk.h"
#include "storage/high_water_mark.h"
#include "storage/leveldb_env.h"
#include "storage/store.h"

namespace ingot::storage {

// What all of a hub's LevelDBs share. It must outlive them.
struct LevelDbEngine {
  LevelDbEngine(Disk& where, size_t memtable);

  Disk& disk;
  const size_t memtable_bytes;
  const std::unique_ptr<leveldb::Cache> block_cache;
  const std::unique_ptr<const leveldb::FilterPolicy> bloom_filter;
};

// Reading is thread-safe. The rest is for one thread at a time.
class Generation {
 public:
  using Opened = absl::StatusOr<std::unique_ptr<Generation>>;

  // Makes an empty one, in place of whatever is at `folder`. A failure may leave part of one.
  static Opened Create(const LevelDbEngine& engine, const Path& folder);

  // Never creates: LevelDB would take a folder that lost CURRENT for new, and delete its tables.
  static Opened Open(const LevelDbEngine& engine, const Path& folder);

  // Changes nothing on disk, and is not to be written to.
  static Opened OpenToRead(const LevelDbEngine& engine, const Path& folder);

  ~Generation();

  // Applies `batch` and sets the sequence, whole and synced. After a failure nothing more may be
  // written: LevelDB would append after a torn record, and lose those commits on reopening.
  absl::Status Write(const Batch& batch, uint64_t sequence);

  // Lets the folder be removed. Reads go on from the files that are open, or give Unavailable.
  void Retire();

  uint64_t sequence() const { return sequence_; }
  leveldb::DB& db() const { return *db_; }

  // What the status of a read means.
  absl::Status Explain(const leveldb::Status& status) const;

 private:
  explicit Generation(std::unique_ptr<StrictEnv> env) : env_(std::move(env)) {}

  static Opened Start(const LevelDbEngine& engine, const Path& folder,
                      std::unique_ptr<StrictEnv> env, bool create);
  bool LevelZeroIsCrowded() const;

  const std::unique_ptr<StrictEnv> env_;
  std::unique_ptr<leveldb::DB> db_;
  std::optional<HighWaterMark> mark_;
  uint64_t sequence_ = 0;
  size_t bytes_written_ = 0;
  bool has_failed_ = false;
  std::atomic<bool> is_retired_ = false;
};

}  // namespace ingot::storage
