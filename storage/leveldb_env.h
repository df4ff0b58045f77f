// The file system as one of Ingot's LevelDBs sees it, and what its errors mean.
#pragma once

#include <leveldb/env.h>
#include <leveldb/status.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/synchronization/mutex.h"
#include "storage/disk.h"

namespace ingot::storage {

// For each journal whose last record is not whole, by path: the length of those that are.
using RaggedEnds = std::map<std::string, uint64_t>;

// Wraps a disk, which must outlive it, so that:
//  - files are private to their owner;
//  - a new log's name and a renamed CURRENT are synced, which LevelDB leaves to the file system;
//  - a missing table is corruption, where LevelDB would report the key as not found;
//  - a journal ends with its last whole record;
//  - there is no LOG file, in which deleted keys would linger.
class StrictEnv final : public leveldb::EnvWrapper {
 public:
  enum class Writes { kToDisk, kToMemory };

  // With kToMemory the disk is only read.
  StrictEnv(Disk& disk, RaggedEnds ragged, Writes writes);

  // From now on no file is made or removed, which ends LevelDB's compactions.
  void Freeze();

  leveldb::Status NewSequentialFile(const std::string& path,
                                    leveldb::SequentialFile** out) override;
  leveldb::Status NewRandomAccessFile(const std::string& path,
                                      leveldb::RandomAccessFile** out) override;
  leveldb::Status NewWritableFile(const std::string& path, leveldb::WritableFile** out) override;
  leveldb::Status RemoveFile(const std::string& path) override;
  leveldb::Status RenameFile(const std::string& from, const std::string& to) override;
  leveldb::Status CreateDir(const std::string& path) override;
  leveldb::Status LockFile(const std::string& path, leveldb::FileLock** lock) override;
  leveldb::Status UnlockFile(leveldb::FileLock* lock) override;
  leveldb::Status NewLogger(const std::string& path, leveldb::Logger** out) override;

 private:
  leveldb::Env& HolderOf(const std::string& path);

  Disk& disk_;
  const RaggedEnds ragged_;
  const std::unique_ptr<leveldb::Env> memory_;  // Null for kToDisk.
  absl::Mutex mutex_;
  bool is_frozen_ ABSL_GUARDED_BY(mutex_) = false;
};

// The file that CURRENT names.
absl::StatusOr<Path> CurrentManifest(Disk& disk, const Path& folder);

// DataLoss for damage, ResourceExhausted for a full disk, and Internal for other failures.
absl::Status FromLevelDb(const leveldb::Status& status);

absl::Status DamageIn(const Path& path, const std::string& what);

}  // namespace ingot::storage
