#include "tests/storage/simulated_disk.h"

#include <fcntl.h>
#include <leveldb/env.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "base/status_macros.h"

namespace ingot::storage {
namespace {

using Guard = std::scoped_lock<std::recursive_mutex>;

absl::Status ErrorAt(const Path& path, int error) {
  return absl::ErrnoToStatus(error, path.string());
}

leveldb::Status AsLevelDb(const absl::Status& status) {
  if (status.ok()) return {};
  const std::string text(status.message());
  return absl::IsNotFound(status) ? leveldb::Status::NotFound(text)
                                  : leveldb::Status::IOError(text);
}

// What a power cut leaves of a file that has `now` and had `synced`.
std::string Remains(const std::string& synced, std::string now, SimulatedDisk::Unsynced unsynced,
                    std::mt19937_64& random) {
  if (unsynced == SimulatedDisk::Unsynced::kLost || now == synced) return synced;
  // Only a line is ever overwritten, and a sector is written whole.
  if (!now.starts_with(synced)) return random() % 2 == 0 ? synced : now;
  const auto somewhere = [&] {
    return synced.size() + random() % (now.size() - synced.size() + 1);
  };
  if (unsynced == SimulatedDisk::Unsynced::kTorn) return now.substr(0, somewhere());
  for (uint64_t stretches = random() % 3; stretches > 0; --stretches) {
    const bool zeros = random() % 2 == 0;
    const size_t start = somewhere();
    const size_t end = std::min<size_t>(now.size(), start + 4 + random() % 4096);
    for (size_t i = start; i < end; ++i) now[i] = zeros ? '\0' : static_cast<char>(random() | 0x80);
  }
  return now;
}

}  // namespace

struct SimulatedDisk::Node {
  bool is_folder = false;
  std::string bytes;
  std::string synced_bytes;
  std::map<std::string, NodePtr> names;
  std::map<std::string, NodePtr> synced_names;

  static void Set(std::map<std::string, NodePtr>& where, const Naming& naming) {
    if (naming.node) {
      where[naming.name] = naming.node;
    } else {
      where.erase(naming.name);
    }
  }

  static void Keep(const Namings& namings) {
    for (const Naming& naming : namings) Set(naming.folder->synced_names, naming);
  }
};

class SimulatedDisk::Handle final : public File {
 public:
  Handle(SimulatedDisk& disk, Path path, NodePtr node)
      : disk_(disk), path_(std::move(path)), node_(std::move(node)) {}

  absl::StatusOr<std::string> ReadStart() const override {
    const Guard lock(disk_.mutex_);
    return node_->bytes.substr(0, 256);
  }

  absl::Status WriteStart(absl::string_view bytes) const override {
    RETURN_IF_ERROR(disk_.Try(Step::kWrite, path_));
    const Guard lock(disk_.mutex_);
    node_->bytes.replace(0, bytes.size(), bytes.data(), bytes.size());
    return absl::OkStatus();
  }

  absl::Status Sync() const override {
    RETURN_IF_ERROR(disk_.Try(Step::kSync, path_));
    disk_.SyncNode(node_);
    return absl::OkStatus();
  }

  absl::StatusOr<bool> TryLock() const override { return true; }

  leveldb::Slice Read(uint64_t offset, size_t count, char* scratch) const {
    const Guard lock(disk_.mutex_);
    return {scratch, offset < node_->bytes.size() ? node_->bytes.copy(scratch, count, offset) : 0};
  }

  absl::Status Append(const leveldb::Slice& bytes) const {
    absl::Status status = disk_.Try(Step::kWrite, path_);
    const Guard lock(disk_.mutex_);
    node_->bytes.append(bytes.data(), status.ok() ? bytes.size() : bytes.size() / 2);
    return status;
  }

  // LevelDB's own files sync the folder with each manifest, for the tables that it names.
  absl::Status SyncAsLevelDb() const {
    if (path_.filename().string().starts_with("MANIFEST")) {
      RETURN_IF_ERROR(disk_.Sync(path_.parent_path()));
    }
    return Sync();
  }

 private:
  SimulatedDisk& disk_;
  const Path path_;
  const NodePtr node_;
};

// Threads and the clock are the machine's.
class SimulatedDisk::Env final : public leveldb::EnvWrapper {
 public:
  using Status = leveldb::Status;

  explicit Env(SimulatedDisk& disk) : EnvWrapper(leveldb::Env::Default()), disk_(disk) {}

  Status NewSequentialFile(const std::string& path, leveldb::SequentialFile** out) override {
    return OpenAs<Reader>(path, O_RDONLY, out);
  }
  Status NewRandomAccessFile(const std::string& path, leveldb::RandomAccessFile** out) override {
    return OpenAs<Reader>(path, O_RDONLY, out);
  }
  Status NewWritableFile(const std::string& path, leveldb::WritableFile** out) override {
    return OpenAs<Writer>(path, O_CREAT | O_TRUNC, out);
  }
  bool FileExists(const std::string& path) override { return disk_.Find(path) != nullptr; }
  Status GetChildren(const std::string& path, std::vector<std::string>* out) override {
    const absl::StatusOr<std::vector<std::string>> names = disk_.List(path);
    *out = names.value_or(std::vector<std::string>());
    return AsLevelDb(names.status());
  }
  Status RemoveFile(const std::string& path) override { return AsLevelDb(disk_.Remove(path)); }
  Status LockFile(const std::string& /*path*/, leveldb::FileLock** lock) override {
    *lock = nullptr;
    return {};
  }

 private:
  struct Reader final : leveldb::SequentialFile, leveldb::RandomAccessFile {
    Status Read(uint64_t offset, size_t count, leveldb::Slice* out, char* scratch) const override {
      *out = handle->Read(offset, count, scratch);
      return {};
    }
    Status Read(size_t count, leveldb::Slice* out, char* scratch) override {
      *out = handle->Read(position, count, scratch);
      return Skip(out->size());
    }
    Status Skip(uint64_t count) override {
      position += count;
      return {};
    }

    std::unique_ptr<Handle> handle;
    uint64_t position = 0;
  };

  // Buffers, as LevelDB's own does, so that a step is what would be a system call.
  struct Writer final : leveldb::WritableFile {
    Status Append(const leveldb::Slice& bytes) override {
      buffer.append(bytes.data(), bytes.size());
      return {};
    }
    Status Flush() override {
      return buffer.empty() ? Status() : AsLevelDb(handle->Append(std::exchange(buffer, {})));
    }
    Status Close() override { return Flush(); }
    Status Sync() override {
      const Status flushed = Flush();
      return flushed.ok() ? AsLevelDb(handle->SyncAsLevelDb()) : flushed;
    }

    std::unique_ptr<Handle> handle;
    std::string buffer;
  };

  template <class Kind, class Base>
  Status OpenAs(const std::string& path, int flags, Base** out) {
    *out = nullptr;
    absl::StatusOr<std::unique_ptr<Handle>> handle = disk_.OpenHandle(path, flags);
    if (!handle.ok()) return AsLevelDb(handle.status());
    auto file = std::make_unique<Kind>();
    file->handle = *std::move(handle);
    *out = file.release();
    return {};
  }

  SimulatedDisk& disk_;
};

int SimulatedDisk::Full(Step step) {
  return step == Step::kCreate || step == Step::kWrite ? ENOSPC : 0;
}

SimulatedDisk::SimulatedDisk()
    : root_(std::make_shared<Node>(Node{.is_folder = true})), env_(std::make_unique<Env>(*this)) {}

SimulatedDisk::~SimulatedDisk() = default;

leveldb::Env& SimulatedDisk::env() { return *env_; }

void SimulatedDisk::SetFault(Fault fault) {
  const Guard lock(mutex_);
  fault_ = fault ? std::make_shared<const Fault>(std::move(fault)) : nullptr;
}

absl::Status SimulatedDisk::Try(Step step, const Path& path) const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Fault> fault = fault_;
  lock.unlock();  // The fault may wait.
  const int error = fault ? (*fault)(step) : 0;
  return error == 0 ? absl::OkStatus() : ErrorAt(path, error);
}

SimulatedDisk::NodePtr SimulatedDisk::Find(const Path& path) const {
  const Guard lock(mutex_);
  NodePtr node = root_;
  for (const Path& name : path.relative_path()) {
    const auto found = node->names.find(name);
    if (found == node->names.end()) return nullptr;
    node = found->second;
  }
  return node;
}

void SimulatedDisk::Name(Namings namings) {
  const Guard lock(mutex_);
  for (const Naming& naming : namings) Node::Set(naming.folder->names, naming);
  unsynced_.push_back(std::move(namings));
}

void SimulatedDisk::SyncNode(const NodePtr& node) {
  const Guard lock(mutex_);
  node->synced_bytes = node->bytes;
  if (!node->is_folder) return;
  // A rename that lasts brings with it what came before in its other folder.
  std::set<NodePtr> folders = {node};
  std::vector<Namings> lasting;
  for (size_t i = unsynced_.size(); i-- > 0;) {
    const auto is_synced = [&](const Naming& naming) { return folders.contains(naming.folder); };
    if (std::none_of(unsynced_[i].begin(), unsynced_[i].end(), is_synced)) continue;
    for (const Naming& naming : unsynced_[i]) folders.insert(naming.folder);
    lasting.push_back(std::move(unsynced_[i]));
    unsynced_.erase(unsynced_.begin() + static_cast<ptrdiff_t>(i));
  }
  std::for_each(lasting.rbegin(), lasting.rend(), Node::Keep);
}

void SimulatedDisk::CutPower(Unsynced unsynced, std::mt19937_64& random) {
  const Guard lock(mutex_);
  for (const Namings& namings : std::exchange(unsynced_, {})) {
    if (unsynced != Unsynced::kLost && random() % 2 == 0) Node::Keep(namings);
  }
  for (std::vector<NodePtr> left = {root_}; !left.empty();) {
    const NodePtr node = left.back();
    left.pop_back();
    node->names = node->synced_names;
    node->bytes = node->synced_bytes = Remains(node->synced_bytes, node->bytes, unsynced, random);
    for (const auto& [name, child] : node->names) left.push_back(child);
  }
}

std::map<Path, std::string> SimulatedDisk::Files() const {
  const Guard lock(mutex_);
  std::map<Path, std::string> files;
  for (std::vector<Path> left = {"/"}; !left.empty();) {
    const Path path = left.back();
    left.pop_back();
    const NodePtr node = Find(path);
    if (!node->is_folder) files[path] = node->bytes;
    for (const auto& [name, child] : node->names) left.push_back(path / name);
  }
  return files;
}

void SimulatedDisk::Plant(const Path& path, const std::string& bytes) {
  const Guard lock(mutex_);
  NodePtr node = root_;
  for (const Path& name : path.relative_path()) {
    node->is_folder = true;
    if (!node->names.contains(name)) node->names[name] = std::make_shared<Node>();
    const NodePtr child = node->synced_names[name] = node->names[name];
    node = child;
  }
  node->bytes = node->synced_bytes = bytes;
}

absl::StatusOr<SimulatedDisk::NodePtr> SimulatedDisk::Create(const Path& path, bool is_folder) {
  const NodePtr folder = Find(path.parent_path());
  if (!folder) return ErrorAt(path, ENOENT);
  RETURN_IF_ERROR(Try(Step::kCreate, path));
  auto node = std::make_shared<Node>(Node{.is_folder = is_folder});
  Name({{folder, path.filename(), node}});
  return node;
}

absl::StatusOr<std::unique_ptr<SimulatedDisk::Handle>> SimulatedDisk::OpenHandle(const Path& path,
                                                                                 int flags) {
  NodePtr node = Find(path);
  if (!node && (flags & O_CREAT) == 0) return ErrorAt(path, ENOENT);
  if (!node || (flags & O_TRUNC) != 0) {
    ASSIGN_OR_RETURN(node, Create(path, /*is_folder=*/false));
  }
  return std::make_unique<Handle>(*this, path, node);
}

absl::StatusOr<std::unique_ptr<File>> SimulatedDisk::Open(const Path& path, int flags) {
  return OpenHandle(path, flags);
}

absl::StatusOr<std::vector<std::string>> SimulatedDisk::List(const Path& folder) {
  const Guard lock(mutex_);
  const NodePtr node = Find(folder);
  if (!node) return ErrorAt(folder, ENOENT);
  std::vector<std::string> names;
  for (const auto& [name, child] : node->names) names.push_back(name);
  return names;
}

absl::Status SimulatedDisk::Remove(const Path& path) {
  const absl::StatusOr<std::vector<std::string>> names = List(path);
  if (!names.ok()) return absl::OkStatus();
  for (const std::string& name : *names) RETURN_IF_ERROR(Remove(path / name));
  RETURN_IF_ERROR(Try(Step::kRemove, path));
  if (const NodePtr folder = Find(path.parent_path())) Name({{folder, path.filename(), nullptr}});
  return absl::OkStatus();
}

absl::Status SimulatedDisk::MakeFolder(const Path& folder) {
  return Create(folder, /*is_folder=*/true).status();
}

absl::Status SimulatedDisk::Rename(const Path& from, const Path& to) {
  RETURN_IF_ERROR(Try(Step::kRename, from));
  const Guard lock(mutex_);
  const NodePtr node = Find(from);
  const NodePtr folder = Find(to.parent_path());
  if (!node || !folder) return ErrorAt(from, ENOENT);
  if (const NodePtr old = Find(to); old && !old->names.empty()) return ErrorAt(to, ENOTEMPTY);
  Name({{Find(from.parent_path()), from.filename(), nullptr}, {folder, to.filename(), node}});
  return absl::OkStatus();
}

}  // namespace ingot::storage
