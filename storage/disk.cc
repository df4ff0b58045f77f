#include "storage/disk.h"

#include <fcntl.h>
#include <leveldb/env.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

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

class RealFile final : public File {
 public:
  RealFile(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  RealFile(const RealFile&) = delete;
  RealFile& operator=(const RealFile&) = delete;
  ~RealFile() override { close(descriptor_); }

  absl::StatusOr<std::string> ReadStart() const override {
    std::string bytes(kStartBytes, '\0');
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), 0);
    if (count < 0) return Cannot("read", path_);
    bytes.resize(count);
    return bytes;
  }

  absl::Status WriteStart(absl::string_view bytes) const override {
    for (size_t done = 0; done < bytes.size();) {
      const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, done);
      if (count < 0) return Cannot("write", path_);
      done += count;
    }
    return absl::OkStatus();
  }

  absl::Status Sync() const override {
    return fsync(descriptor_) == 0 ? absl::OkStatus() : Cannot("sync", path_);
  }

  absl::StatusOr<bool> TryLock() const override {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno == EWOULDBLOCK) return false;
    return Cannot("lock", path_);
  }

 private:
  const Path path_;
  const int descriptor_;
};

class RealDisk final : public Disk {
 public:
  leveldb::Env& env() override { return *leveldb::Env::Default(); }

  absl::StatusOr<std::unique_ptr<File>> Open(const Path& path, int flags) override {
    const int descriptor = open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) return Cannot("open", path);
    return std::make_unique<RealFile>(path, descriptor);
  }

  absl::StatusOr<std::vector<std::string>> List(const Path& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    RETURN_IF_ERROR(Check("list", folder, error));
    std::sort(names.begin(), names.end());
    return names;
  }

  absl::Status Remove(const Path& path) override {
    std::error_code error;
    fs::remove_all(path, error);
    return Check("remove", path, error);
  }

  absl::Status MakePrivate(const Path& path) override {
    std::error_code error;
    fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                    error);
    return Check("restrict access to", path, error);
  }

 private:
  absl::Status MakeFolder(const Path& folder) override {
    const bool is_there = mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST;
    return is_there ? absl::OkStatus() : Cannot("create", folder);
  }

  absl::Status Rename(const Path& from, const Path& to) override {
    std::error_code error;
    fs::rename(from, to, error);
    return Check("rename", from, error);
  }
};

}  // namespace

Disk& Disk::Real() {
  static RealDisk disk;
  return disk;
}

bool Disk::Exists(const Path& path) { return env().FileExists(path); }

absl::StatusOr<std::string> Disk::ReadStart(const Path& path) {
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file, Open(path, O_RDONLY));
  return file->ReadStart();
}

absl::Status Disk::Sync(const Path& path) {
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file, Open(path, O_RDONLY));
  return file->Sync();
}

absl::Status Disk::CreateFolder(const Path& folder) {
  if (Exists(folder)) return absl::OkStatus();
  if (folder.has_parent_path()) RETURN_IF_ERROR(CreateFolder(folder.parent_path()));
  RETURN_IF_ERROR(MakeFolder(folder));
  return Sync(Parent(folder));
}

absl::Status Disk::RenameDurably(const Path& from, const Path& to) {
  RETURN_IF_ERROR(Rename(from, to));
  RETURN_IF_ERROR(Sync(Parent(to)));
  return Parent(from) == Parent(to) ? absl::OkStatus() : Sync(Parent(from));
}

}  // namespace ingot::storage
