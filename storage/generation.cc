#include "storage/generation.h"

#include <leveldb/write_batch.h>

#include <string>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "storage/key_order.h"
#include "storage/leveldb_inspection.h"

namespace ingot::storage {
namespace {

using Writes = StrictEnv::Writes;

constexpr size_t kBlockCacheBytes = 64 * limits::kMiB;
constexpr size_t kTableBytes = 32 * limits::kMiB;
constexpr int kBloomBitsPerKey = 10;

// Replaying a log of this size takes a few milliseconds.
constexpr size_t kShortLogBytes = limits::kMiB;
// With this many tables in level 0, LevelDB makes a flush wait for their compaction.
constexpr int kCrowdedLevelTables = 12;

leveldb::Slice SequenceKey() { return {"\0sequence", sizeof("\0sequence") - 1}; }

leveldb::Options OptionsOf(const LevelDbEngine& engine) {
  leveldb::Options options;
  options.paranoid_checks = true;  // Otherwise a damaged log drops commits silently.
  options.write_buffer_size = engine.memtable_bytes;
  options.max_file_size = kTableBytes;
  options.block_cache = engine.block_cache.get();
  options.filter_policy = engine.bloom_filter.get();
  // Values are compact already. Snappy saves a third of the disk, but a load takes a fifth more
  // CPU.
  options.compression = leveldb::kNoCompression;
  return options;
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

}  // namespace

LevelDbEngine::LevelDbEngine(Disk& where, size_t memtable)
    : disk(where),
      memtable_bytes(memtable),
      block_cache(leveldb::NewLRUCache(kBlockCacheBytes)),
      bloom_filter(leveldb::NewBloomFilterPolicy(kBloomBitsPerKey)) {}

Generation::Opened Generation::Start(const LevelDbEngine& engine, const Path& folder,
                                     std::unique_ptr<StrictEnv> env, bool create) {
  auto generation = absl::WrapUnique(new Generation(std::move(env)));
  leveldb::Options options = OptionsOf(engine);
  options.env = generation->env_.get();
  options.create_if_missing = create;
  leveldb::DB* db = nullptr;
  RETURN_IF_ERROR(FromLevelDb(leveldb::DB::Open(options, folder, &db)));
  generation->db_.reset(db);
  ASSIGN_OR_RETURN(generation->sequence_, ReadSequence(*db));
  RETURN_IF_ERROR(HighWaterMark::Check(engine.disk, folder, generation->sequence_));
  return generation;
}

Generation::Opened Generation::Create(const LevelDbEngine& engine, const Path& folder) {
  RETURN_IF_ERROR(engine.disk.Remove(folder));
  RETURN_IF_ERROR(engine.disk.CreateFolder(folder));
  ASSIGN_OR_RETURN(HighWaterMark mark, HighWaterMark::Open(engine.disk, folder));
  auto env = std::make_unique<StrictEnv>(engine.disk, RaggedEnds(), Writes::kToDisk);
  ASSIGN_OR_RETURN(auto generation, Start(engine, folder, std::move(env), /*create=*/true));
  generation->mark_ = std::move(mark);
  return generation;
}

Generation::Opened Generation::Open(const LevelDbEngine& engine, const Path& folder) {
  ASSIGN_OR_RETURN(RaggedEnds ragged, Inspect(engine.disk, folder));
  // Opening deletes the journals, so first see that their ends hold nothing that was answered.
  if (!ragged.empty()) RETURN_IF_ERROR(OpenToRead(engine, folder).status());
  auto env = std::make_unique<StrictEnv>(engine.disk, std::move(ragged), Writes::kToDisk);
  ASSIGN_OR_RETURN(auto generation, Start(engine, folder, std::move(env), /*create=*/false));
  ASSIGN_OR_RETURN(generation->mark_, HighWaterMark::Open(engine.disk, folder));
  generation->mark_->Raise(generation->sequence_);
  return generation;
}

Generation::Opened Generation::OpenToRead(const LevelDbEngine& engine, const Path& folder) {
  ASSIGN_OR_RETURN(RaggedEnds ragged, Inspect(engine.disk, folder));
  auto env = std::make_unique<StrictEnv>(engine.disk, std::move(ragged), Writes::kToMemory);
  ASSIGN_OR_RETURN(auto generation, Start(engine, folder, std::move(env), /*create=*/false));
  generation->env_->Freeze();  // Or compactions would fill the memory.
  return generation;
}

Generation::~Generation() {
  if (has_failed_ || is_retired_ || bytes_written_ == 0) return;
  // A long log would slow the next opening. A short one becomes a table in level 0, and those
  // pile up if every process ends before their compaction does.
  if (bytes_written_ > kShortLogBytes || LevelZeroIsCrowded()) {
    // Compacting a range without keys is the only way to have the log moved into a table.
    const leveldb::Slice no_key;
    db_->CompactRange(&no_key, &no_key);
  }
}

absl::Status Generation::Write(const Batch& batch, uint64_t sequence) {
  leveldb::WriteOptions synced;
  synced.sync = true;
  leveldb::WriteBatch encoded = Encode(batch, sequence);
  const leveldb::Status status = db_->Write(synced, &encoded);
  has_failed_ = !status.ok();
  RETURN_IF_ERROR(FromLevelDb(status));
  bytes_written_ += encoded.ApproximateSize();
  sequence_ = sequence;
  mark_->Raise(sequence);
  return absl::OkStatus();
}

void Generation::Retire() {
  is_retired_ = true;
  env_->Freeze();
}

absl::Status Generation::Explain(const leveldb::Status& status) const {
  if (status.ok() || !is_retired_) return FromLevelDb(status);
  return absl::UnavailableError("the domain's files were rewritten during this read; try again");
}

bool Generation::LevelZeroIsCrowded() const {
  std::string text;
  int tables = 0;
  return db_->GetProperty("leveldb.num-files-at-level0", &text) &&
         absl::SimpleAtoi(text, &tables) && tables >= kCrowdedLevelTables;
}

}  // namespace ingot::storage
