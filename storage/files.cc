#include "storage/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace ingot::storage {
namespace {

namespace fs = std::filesystem;

constexpr size_t kStartBytes = 256;

absl::Status Cannot(absl::string_view verb, const Path& path, int error = errno) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", verb, " ", path.string()));
}

absl::Status Check(absl::string_view verb, const Path& path, const std::error_code& error) {
  return error ? Cannot(verb, path, error.value()) : absl::OkStatus();
}

Path Parent(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

absl::StatusOr<File> File::Open(const Path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return Cannot("open", path);
  return File(path, descriptor);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<std::string> File::ReadStart() const {
  std::string bytes(kStartBytes, '\0');
  const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), 0);
  if (count < 0) return Cannot("read", path_);
  bytes.resize(count);
  return bytes;
}

absl::Status File::WriteStart(absl::string_view bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, done);
    if (count < 0) return Cannot("write", path_);
    done += count;
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : Cannot("sync", path_);
}

absl::StatusOr<bool> File::TryLock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  return Cannot("lock", path_);
}

absl::StatusOr<std::vector<std::string>> ListFolder(const Path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  RETURN_IF_ERROR(Check("list", folder, error));
  std::sort(names.begin(), names.end());
  return names;
}

absl::Status CreateFolder(const Path& folder) {
  if (access(folder.c_str(), F_OK) == 0) return absl::OkStatus();
  if (folder.has_parent_path()) RETURN_IF_ERROR(CreateFolder(folder.parent_path()));
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) return Cannot("create", folder);
  return Sync(Parent(folder));
}

absl::Status RemoveFolder(const Path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  return Check("remove", folder, error);
}

absl::Status MakePrivate(const Path& path) {
  std::error_code error;
  fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                  error);
  return Check("restrict access to", path, error);
}

absl::Status Sync(const Path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.Sync();
}

absl::Status RenameDurably(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  RETURN_IF_ERROR(Check("rename", from, error));
  RETURN_IF_ERROR(Sync(Parent(to)));
  return Parent(from) == Parent(to) ? absl::OkStatus() : Sync(Parent(from));
}

}  // namespace ingot::storage
