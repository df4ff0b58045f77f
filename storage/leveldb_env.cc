#include "storage/leveldb_env.h"

#include <leveldb/helpers/memenv.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"

namespace ingot::storage {
namespace {

leveldb::Status ToLevelDb(const absl::Status& status) {
  return status.ok() ? leveldb::Status() : leveldb::Status::IOError(std::string(status.message()));
}

absl::Status SecureNewFile(Disk& disk, const Path& path) {
  RETURN_IF_ERROR(disk.MakePrivate(path));
  // LevelDB syncs a table's name too, but only after it has written the edit that needs the table.
  const bool holds_data = path.extension() == ".log" || path.extension() == ".ldb";
  return holds_data ? disk.Sync(path.parent_path()) : absl::OkStatus();
}

class SilentLogger final : public leveldb::Logger {
 public:
  void Logv(const char* /*format*/, std::va_list /*arguments*/) override {}
};

class StartOfFile final : public leveldb::SequentialFile {
 public:
  StartOfFile(SequentialFile* file, uint64_t length) : file_(file), left_(length) {}

  leveldb::Status Read(size_t count, leveldb::Slice* result, char* scratch) override {
    return file_->Read(Spend(count), result, scratch);
  }
  leveldb::Status Skip(uint64_t count) override { return file_->Skip(Spend(count)); }

 private:
  uint64_t Spend(uint64_t count) {
    count = std::min(count, left_);
    left_ -= count;
    return count;
  }

  const std::unique_ptr<SequentialFile> file_;
  uint64_t left_;
};

}  // namespace

StrictEnv::StrictEnv(Disk& disk, RaggedEnds ragged, Writes writes)
    : EnvWrapper(&disk.env()),
      disk_(disk),
      ragged_(std::move(ragged)),
      memory_(writes == Writes::kToMemory ? leveldb::NewMemEnv(target()) : nullptr) {}

void StrictEnv::Freeze() {
  const absl::MutexLock lock(&mutex_);
  is_frozen_ = true;
}

leveldb::Env& StrictEnv::HolderOf(const std::string& path) {
  return memory_ && memory_->FileExists(path) ? *memory_ : *target();
}

leveldb::Status StrictEnv::NewSequentialFile(const std::string& path,
                                             leveldb::SequentialFile** out) {
  leveldb::Status status = HolderOf(path).NewSequentialFile(path, out);
  if (status.ok() && ragged_.contains(path)) *out = new StartOfFile(*out, ragged_.at(path));
  return status;
}

leveldb::Status StrictEnv::NewRandomAccessFile(const std::string& path,
                                               leveldb::RandomAccessFile** out) {
  const leveldb::Status status = HolderOf(path).NewRandomAccessFile(path, out);
  return status.IsNotFound() ? leveldb::Status::Corruption(path, "missing table") : status;
}

leveldb::Status StrictEnv::NewWritableFile(const std::string& path, leveldb::WritableFile** out) {
  const absl::MutexLock lock(&mutex_);
  if (is_frozen_) return leveldb::Status::IOError(path, "the store takes no more files");
  if (memory_) return memory_->NewWritableFile(path, out);
  leveldb::Status status = target()->NewWritableFile(path, out);
  if (!status.ok()) return status;
  std::unique_ptr<leveldb::WritableFile> file(*out);
  status = ToLevelDb(SecureNewFile(disk_, path));
  *out = status.ok() ? file.release() : nullptr;
  return status;
}

leveldb::Status StrictEnv::RemoveFile(const std::string& path) {
  const absl::MutexLock lock(&mutex_);
  if (is_frozen_ || memory_) return {};
  // When RenameFile fails in its sync, LevelDB takes back the manifest that CURRENT now names.
  if (absl::StartsWith(Path(path).filename().string(), "MANIFEST")) {
    const absl::StatusOr<Path> current = CurrentManifest(disk_, Path(path).parent_path());
    if (!current.ok() || *current == path) return {};
  }
  return target()->RemoveFile(path);
}

leveldb::Status StrictEnv::RenameFile(const std::string& from, const std::string& to) {
  return memory_ ? memory_->RenameFile(from, to) : ToLevelDb(disk_.RenameDurably(from, to));
}

leveldb::Status StrictEnv::CreateDir(const std::string& /*path*/) { return {}; }

leveldb::Status StrictEnv::LockFile(const std::string& path, leveldb::FileLock** lock) {
  if (memory_) return memory_->LockFile(path, lock);
  const leveldb::Status status = target()->LockFile(path, lock);
  return status.ok() ? ToLevelDb(disk_.MakePrivate(path)) : status;
}

leveldb::Status StrictEnv::UnlockFile(leveldb::FileLock* lock) {
  return (memory_ ? memory_.get() : target())->UnlockFile(lock);
}

leveldb::Status StrictEnv::NewLogger(const std::string& /*path*/, leveldb::Logger** out) {
  *out = new SilentLogger;
  return {};
}

absl::StatusOr<Path> CurrentManifest(Disk& disk, const Path& folder) {
  ASSIGN_OR_RETURN(const std::string line, disk.ReadStart(folder / "CURRENT"));
  return folder / std::string(absl::StripSuffix(line, "\n"));
}

absl::Status FromLevelDb(const leveldb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  const std::string text = status.ToString();
  const absl::string_view detail = absl::StripPrefix(text, "IO error: ");
  // LevelDB keeps an errno only as text.
  const auto is = [&](int error) {
    return absl::EndsWith(text, std::generic_category().message(error));
  };
  if (is(ENOSPC) || is(EDQUOT) || is(EFBIG)) {
    return absl::ResourceExhaustedError(absl::StrCat("the disk is full (", detail, ")"));
  }
  // EINVAL is a read past the end of a table that was cut short.
  if (status.IsIOError() && !is(EINVAL)) {
    return absl::InternalError(absl::StrCat("the storage failed (", detail, ")"));
  }
  return absl::DataLossError(
      absl::StrCat("the stored data is damaged (", detail, "); restore it from a backup"));
}

absl::Status DamageIn(const Path& path, const std::string& what) {
  return FromLevelDb(leveldb::Status::Corruption(path.string(), what));
}

}  // namespace ingot::storage
