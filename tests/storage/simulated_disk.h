// A disk in memory that fails when a test tells it to, and knows what a power cut would lose.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "storage/disk.h"

namespace ingot::storage {

// It promises no more than POSIX does: a file's bytes last once it is synced, a name lasts once
// its folder is, and a rename is whole. Paths are absolute.
class SimulatedDisk final : public Disk {
 public:
  enum class Step { kCreate, kWrite, kSync, kRename, kRemove };

  // Gives the errno that a step fails with, or 0. A failed append writes half its bytes. It is
  // called on any thread.
  using Fault = std::function<int(Step)>;

  // What becomes of all that was not synced.
  enum class Unsynced {
    kLost,
    kTorn,     // Any of the names are kept, and of each file some first part.
    kGarbled,  // Any of the names are kept, and each file's length, with stretches of junk or
               // zeros.
  };

  // Fails creating and writing, as a full disk does.
  static int Full(Step step);

  SimulatedDisk();
  ~SimulatedDisk() override;

  void SetFault(Fault fault);

  // Nothing may be open.
  void CutPower(Unsynced unsynced, std::mt19937_64& random);

  // Every file's bytes, by path.
  std::map<Path, std::string> Files() const;
  // Creates or replaces a file and the folders above it, durably and with no fault.
  void Plant(const Path& path, const std::string& bytes);

  leveldb::Env& env() override;
  absl::StatusOr<std::unique_ptr<File>> Open(const Path& path, int flags) override;
  absl::StatusOr<std::vector<std::string>> List(const Path& folder) override;
  absl::Status Remove(const Path& path) override;
  absl::Status MakePrivate(const Path& /*path*/) override { return absl::OkStatus(); }

 private:
  struct Node;
  class Handle;
  class Env;
  using NodePtr = std::shared_ptr<Node>;

  // A name in a folder comes to mean `node`, or nothing.
  struct Naming {
    NodePtr folder;
    std::string name;
    NodePtr node;
  };
  using Namings = std::vector<Naming>;  // That last together or not at all.

  absl::Status MakeFolder(const Path& folder) override;
  absl::Status Rename(const Path& from, const Path& to) override;

  absl::Status Try(Step step, const Path& path) const;
  NodePtr Find(const Path& path) const;
  absl::StatusOr<NodePtr> Create(const Path& path, bool is_folder);
  absl::StatusOr<std::unique_ptr<Handle>> OpenHandle(const Path& path, int flags);
  void Name(Namings namings);
  void SyncNode(const NodePtr& node);

  mutable std::recursive_mutex mutex_;
  std::shared_ptr<const Fault> fault_;
  const NodePtr root_;
  std::vector<Namings> unsynced_;
  const std::unique_ptr<Env> env_;
};

}  // namespace ingot::storage
