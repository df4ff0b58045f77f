#include "storage/leveldb_env.h"

#include <cerrno>
#include <cstdarg>
#include <string>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "storage/files.h"

namespace ingot::storage {
namespace {

leveldb::Status ToLevelDb(const absl::Status& status) {
  return status.ok() ? leveldb::Status() : leveldb::Status::IOError(std::string(status.message()));
}

absl::Status SecureNewFile(const Path& path) {
  RETURN_IF_ERROR(MakePrivate(path));
  return path.extension() == ".log" ? Sync(path.parent_path()) : absl::OkStatus();
}

class SilentLogger final : public leveldb::Logger {
 public:
  void Logv(const char* /*format*/, std::va_list /*arguments*/) override {}
};

class StrictEnv final : public leveldb::EnvWrapper {
 public:
  using EnvWrapper::EnvWrapper;

  leveldb::Status NewWritableFile(const std::string& path, leveldb::WritableFile** out) override {
    leveldb::Status status = target()->NewWritableFile(path, out);
    if (!status.ok()) return status;
    std::unique_ptr<leveldb::WritableFile> file(*out);
    status = ToLevelDb(SecureNewFile(path));
    *out = status.ok() ? file.release() : nullptr;
    return status;
  }

  leveldb::Status LockFile(const std::string& path, leveldb::FileLock** lock) override {
    const leveldb::Status status = target()->LockFile(path, lock);
    return status.ok() ? ToLevelDb(MakePrivate(path)) : status;
  }

  leveldb::Status RenameFile(const std::string& from, const std::string& to) override {
    const leveldb::Status status = target()->RenameFile(from, to);
    return status.ok() ? ToLevelDb(Sync(Path(to).parent_path())) : status;
  }

  leveldb::Status NewRandomAccessFile(const std::string& path,
                                      leveldb::RandomAccessFile** out) override {
    const leveldb::Status status = target()->NewRandomAccessFile(path, out);
    return status.IsNotFound() ? leveldb::Status::Corruption(path, "missing table") : status;
  }

  leveldb::Status NewLogger(const std::string& /*path*/, leveldb::Logger** out) override {
    *out = new SilentLogger;
    return {};
  }
};

}  // namespace

std::unique_ptr<leveldb::Env> MakeStrictEnv(leveldb::Env* base) {
  return std::make_unique<StrictEnv>(base);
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

}  // namespace ingot::storage
