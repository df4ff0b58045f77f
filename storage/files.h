// Files and folders that are private to their owner and survive a power cut. Errors name the path.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ingot::storage {

using Path = std::filesystem::path;

// An open file or folder, closed on destruction.
class File {
 public:
  // `flags` are those of open(2). A file that this creates is private.
  static absl::StatusOr<File> Open(const Path& path, int flags);

  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  // Reads or overwrites the start of the file, which suits files of a line or so.
  absl::StatusOr<std::string> ReadStart() const;
  absl::Status WriteStart(absl::string_view bytes) const;

  absl::Status Sync() const;

  // Takes an exclusive lock that lasts until this closes or the process ends. Returns false if
  // another File holds it, in any process.
  absl::StatusOr<bool> TryLock() const;

 private:
  File(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  Path path_;
  int descriptor_;
};

// The names in a folder, sorted.
absl::StatusOr<std::vector<std::string>> ListFolder(const Path& folder);

// Creates a private folder and any missing parents, durably. An existing one is left as it is.
absl::Status CreateFolder(const Path& folder);

// Removes a folder and all in it, if it exists.
absl::Status RemoveFolder(const Path& folder);

// Takes all access away from the group and from others.
absl::Status MakePrivate(const Path& path);

// Makes a file's bytes, or a folder's names, durable.
absl::Status Sync(const Path& path);

// Renames in one step, and syncs the folders on both sides.
absl::Status RenameDurably(const Path& from, const Path& to);

}  // namespace ingot::storage
