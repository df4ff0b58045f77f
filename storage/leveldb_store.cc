#include "storage/leveldb_store.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "storage/commit_rules.h"
#include "storage/leveldb_snapshot.h"
#include "storage/parts.h"

namespace ingot::storage {
namespace {

constexpr char kNextGeneration[] = "next";
constexpr size_t kPurgePartBytes = 4 * limits::kMiB;

// Or 0 if it is no generation's name.
uint64_t GenerationNamed(const std::string& name) {
  uint64_t number = 0;
  return absl::SimpleAtoi(name, &number) ? number : 0;
}

absl::StatusOr<uint64_t> NewestGeneration(Disk& disk, const Path& home) {
  // Another process may have died between a rename and its sync.
  RETURN_IF_ERROR(disk.Sync(home));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, disk.List(home));
  uint64_t newest = 0;
  for (const std::string& name : names) newest = std::max(newest, GenerationNamed(name));
  if (newest == 0) return DamageIn(home, "it holds no store");
  return newest;
}

absl::Status RemoveGenerationsBefore(Disk& disk, const Path& home, uint64_t kept) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, disk.List(home));
  for (const std::string& name : names) {
    const uint64_t number = GenerationNamed(name);
    if (number == 0 || number >= kept) continue;
    RETURN_IF_ERROR(disk.Remove(home / name));
    RETURN_IF_ERROR(disk.Sync(home));
  }
  return absl::OkStatus();
}

class LevelDbStore final : public Store {
 public:
  LevelDbStore(const LevelDbEngine& engine, Path home, uint64_t number,
               std::shared_ptr<Generation> generation, absl::Status failure)
      : engine_(engine),
        home_(std::move(home)),
        number_(number),
        generation_(std::move(generation)),
        failure_(std::move(failure)),
        latest_(TakeSnapshot(generation_)) {}

  absl::StatusOr<std::shared_ptr<const Snapshot>> Read() override {
    const absl::MutexLock lock(&latest_mutex_);
    return latest_;
  }

  absl::Status Commit(uint64_t expected, uint64_t next, const Batch& batch) override {
    const absl::MutexLock committing(&commit_mutex_);
    RETURN_IF_ERROR(failure_);
    RETURN_IF_ERROR(CheckCommit(generation_->sequence(), expected, next, batch));
    RETURN_IF_ERROR(StopOnFailure(generation_->Write(batch, next)));
    Publish();
    return absl::OkStatus();
  }

  absl::Status Purge() override {
    const absl::MutexLock committing(&commit_mutex_);
    RETURN_IF_ERROR(failure_);
    const Path next = home_ / kNextGeneration;
    // A copy that filled the disk must not keep it full.
    const absl::Cleanup tidy = [&] { engine_.disk.Remove(next).IgnoreError(); };
    RETURN_IF_ERROR(CopyTo(next));
    // From here the copy may be the one that opens, so the old generation must take no commit.
    RETURN_IF_ERROR(StopOnFailure(SwitchTo(next)));
    return RemoveGenerationsBefore(engine_.disk, home_, number_);
  }

 private:
  absl::Status StopOnFailure(const absl::Status& status) {
    if (!status.ok()) {
      failure_ = {status.code(),
                  absl::StrCat(status.message(), "; writes are refused until the hub restarts")};
    }
    return failure_;
  }

  void Publish() {
    std::shared_ptr<const Snapshot> snapshot = TakeSnapshot(generation_);
    const absl::MutexLock publishing(&latest_mutex_);
    latest_.swap(snapshot);
  }

  absl::Status CopyTo(const Path& folder) const {
    ASSIGN_OR_RETURN(const auto copy, Generation::Create(engine_, folder));
    return ForEachPart(*TakeSnapshot(generation_), kPurgePartBytes, [&](const Batch& part) {
      return copy->Write(part, generation_->sequence());
    });
  }

  absl::Status SwitchTo(const Path& copy) {
    const Path folder = home_ / absl::StrCat(number_ + 1);
    RETURN_IF_ERROR(engine_.disk.RenameDurably(copy, folder));
    ASSIGN_OR_RETURN(std::unique_ptr<Generation> opened, Generation::Open(engine_, folder));
    generation_->Retire();
    generation_ = std::move(opened);
    ++number_;
    Publish();
    return absl::OkStatus();
  }

  const LevelDbEngine& engine_;
  const Path home_;

  absl::Mutex commit_mutex_;  // Held across the sync, for the next three.
  uint64_t number_;
  std::shared_ptr<Generation> generation_;
  absl::Status failure_;

  absl::Mutex latest_mutex_;
  std::shared_ptr<const Snapshot> latest_;
};

}  // namespace

Generation::Opened CreateStore(const LevelDbEngine& engine, const Path& home, uint64_t sequence) {
  ASSIGN_OR_RETURN(auto generation, Generation::Create(engine, home / "1"));
  if (sequence > 0) RETURN_IF_ERROR(generation->Write({}, sequence));
  return generation;
}

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const LevelDbEngine& engine, const Path& home) {
  RETURN_IF_ERROR(engine.disk.Remove(home / kNextGeneration));
  ASSIGN_OR_RETURN(const uint64_t number, NewestGeneration(engine.disk, home));
  ASSIGN_OR_RETURN(auto generation, Generation::Open(engine, home / absl::StrCat(number)));
  RETURN_IF_ERROR(RemoveGenerationsBefore(engine.disk, home, number));
  return std::make_unique<LevelDbStore>(engine, home, number, std::move(generation),
                                        absl::OkStatus());
}

absl::StatusOr<std::unique_ptr<Store>> OpenStoreToRead(const LevelDbEngine& engine,
                                                       const Path& home, absl::Status refusal) {
  ASSIGN_OR_RETURN(const uint64_t number, NewestGeneration(engine.disk, home));
  const Path folder = home / absl::StrCat(number);
  // A log may end in a commit that was never synced. Readers must not see what could yet be lost.
  ASSIGN_OR_RETURN(const std::vector<std::string> names, engine.disk.List(folder));
  for (const std::string& name : names) {
    if (name.ends_with(".log")) RETURN_IF_ERROR(engine.disk.Sync(folder / name));
  }
  ASSIGN_OR_RETURN(auto generation, Generation::OpenToRead(engine, folder));
  return std::make_unique<LevelDbStore>(engine, home, number, std::move(generation),
                                        std::move(refusal));
}

}  // namespace ingot::storage
