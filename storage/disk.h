// Files and folders that are private to their owner and survive a power cut. All of a data folder's
// I/O passes through a Disk, so that a test can make any of it fail. Errors name the path.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace leveldb {
class Env;
}

namespace ingot::storage {

using Path = std::filesystem::path;

// An open file or folder, closed on destruction.
class File {
 public:
  virtual ~File() = default;

  // Reads or overwrites the start of the file, which suits files of a line or so.
  virtual absl::StatusOr<std::string> ReadStart() const = 0;
  virtual absl::Status WriteStart(absl::string_view bytes) const = 0;

  // Makes a file's bytes, or a folder's names, durable.
  virtual absl::Status Sync() const = 0;

  // Takes an exclusive lock that lasts until this closes or the process ends. Returns false if
  // another File holds it, in any process.
  virtual absl::StatusOr<bool> TryLock() const = 0;
};

// Thread-safe.
class Disk {
 public:
  // The machine's own.
  static Disk& Real();

  virtual ~Disk() = default;

  // The same files, for LevelDB.
  virtual leveldb::Env& env() = 0;

  // `flags` are those of open(2). A file that this creates is private.
  virtual absl::StatusOr<std::unique_ptr<File>> Open(const Path& path, int flags) = 0;

  // The names in a folder, sorted.
  virtual absl::StatusOr<std::vector<std::string>> List(const Path& folder) = 0;

  // Removes a file, or a folder and all in it, if it exists.
  virtual absl::Status Remove(const Path& path) = 0;

  // Takes all access away from the group and from others.
  virtual absl::Status MakePrivate(const Path& path) = 0;

  bool Exists(const Path& path);
  absl::StatusOr<std::string> ReadStart(const Path& path);
  absl::Status Sync(const Path& path);

  // Creates a private folder and any missing parents, durably. An existing one is left as it is.
  absl::Status CreateFolder(const Path& folder);

  // Renames in one step, and syncs the folders on both sides. After an error it may have happened.
  absl::Status RenameDurably(const Path& from, const Path& to);

 private:
  virtual absl::Status MakeFolder(const Path& folder) = 0;
  virtual absl::Status Rename(const Path& from, const Path& to) = 0;
};

}  // namespace ingot::storage
