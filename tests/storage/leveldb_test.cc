// The LevelDB engine on a disk that fails, and on files that were damaged.
#include <atomic>
#include <thread>

#include "absl/synchronization/notification.h"
#include "base/status_macros.h"
#include "storage/data_folder.h"
#include "tests/storage/fixtures.h"
#include "tests/storage/simulated_disk.h"

namespace ingot::storage {
namespace {

using absl::StatusCode;
using Step = SimulatedDisk::Step;

MATCHER(IsDamage, "") { return testing::Value(arg, FailsWith(StatusCode::kDataLoss, "damaged")); }

int FailSyncs(Step step) { return step == Step::kSync ? EIO : 0; }

class LevelDbTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Store>> Open() { return catalog_->Open("customer"); }

  void PutAndClose(const Entries& entries) { ASSERT_THAT(Put(*Must(Open()), entries), Succeeds()); }

  // Oldest first.
  std::vector<Path> Files(const std::string& part) {
    std::vector<Path> paths;
    for (const std::string& name : Must(disk_.List(home_))) {
      if (name.find(part) != std::string::npos) paths.push_back(home_ / name);
    }
    return paths;
  }

  std::string Bytes(const Path& path) const { return disk_.Files().at(path); }
  void Remove(const Path& path) { ASSERT_THAT(disk_.Remove(path), Succeeds()); }
  void Cut(const Path& path, size_t bytes) {
    disk_.Plant(path, Bytes(path).substr(0, Bytes(path).size() - bytes));
  }
  void Flip(const Path& path, double where) {
    std::string bytes = Bytes(path);
    bytes[static_cast<size_t>(static_cast<double>(bytes.size()) * where)] ^= '\xff';
    disk_.Plant(path, bytes);
  }

  void ExpectRefusedAndUnchanged() {
    const auto before = disk_.Files();
    EXPECT_THAT(Open().status(), IsDamage());
    EXPECT_TRUE(disk_.Files() == before);
  }

  // Leaves an old table, and a new one that hides all its values. Only the new one is read on
  // opening.
  void WriteTwoTables() {
    PutAndClose(ManyEntries('o'));
    PutAndClose(ManyEntries('n'));
    ASSERT_EQ(Files(".ldb").size(), 2);
  }

  const Path home_ = "/data/domains/customer/1";
  SimulatedDisk disk_;
  std::unique_ptr<Catalog> catalog_ = Must(OpenDataFolder("/data", IfMissing::kCreate, disk_));
};

TEST_F(LevelDbTest, AfterAFailedAppendCommitsAreRefusedUntilReopening) {
  auto store = Must(Open());
  ASSERT_THAT(Put(*store, {{"before", "1"}}), Succeeds());
  const auto disk_full = FailsWith(StatusCode::kResourceExhausted, "disk is full");
  disk_.SetFault(SimulatedDisk::Full);
  EXPECT_THAT(Put(*store, {{"torn", "2"}}), disk_full);
  disk_.SetFault(nullptr);
  EXPECT_THAT(Put(*store, {{"refused", "3"}}), disk_full);
  EXPECT_EQ(Everything(*store), (Entries{{"before", "1"}}));

  store.reset();
  PutAndClose({{"after", "4"}});
  EXPECT_EQ(Everything(*Must(Open())), (Entries{{"after", "4"}, {"before", "1"}}));
}

TEST_F(LevelDbTest, AFailedSyncIsNotAcknowledgedAndLeavesTheBatchWholeOrAbsent) {
  const Entries unsure = {{"a", "1"}, {"b", "1"}};
  auto store = Must(Open());
  disk_.SetFault(FailSyncs);
  EXPECT_THAT(Put(*store, unsure), FailsWith(StatusCode::kInternal, "Input/output error"));
  disk_.SetFault(nullptr);
  EXPECT_THAT(Put(*store, {{"c", "2"}}),
              FailsWith(StatusCode::kInternal, "until the hub restarts"));
  EXPECT_EQ(Everything(*store), Entries());

  store.reset();
  EXPECT_THAT(Everything(*Must(Open())), testing::AnyOf(Entries(), unsure));
}

TEST_F(LevelDbTest, ReadersNeitherWaitForASyncNorSeeItsCommit) {
  const auto store = Must(Open());
  absl::Notification syncing;
  absl::Notification has_read;
  disk_.SetFault([&](Step step) {
    if (step != Step::kSync) return 0;
    syncing.Notify();
    has_read.WaitForNotification();
    return 0;
  });
  const std::jthread writer([&] { EXPECT_THAT(Put(*store, {{"a", "1"}}), Succeeds()); });
  syncing.WaitForNotification();
  EXPECT_EQ(Everything(*store), Entries());
  has_read.Notify();
}

TEST_F(LevelDbTest, CreationThatFailsAtAnyStepCanBeTriedAgain) {
  int steps = 0;
  for (bool has_failed = true; has_failed; ++steps) {
    const std::string domain = "domain" + std::to_string(steps);
    std::atomic<int> left = steps;
    disk_.SetFault([&](Step /*step*/) { return left-- == 0 ? EIO : 0; });
    catalog_->Open(domain).IgnoreError();
    has_failed = left < 0;
    disk_.SetFault(nullptr);
    EXPECT_THAT(catalog_->Open(domain).status(), Succeeds());
  }
  EXPECT_GT(steps, 10);
}

TEST_F(LevelDbTest, AFullDiskOpensToBeRead) {
  PutAndClose({{"in a table", "1"}});
  PutAndClose({{"in the log", "2"}});
  disk_.SetFault(SimulatedDisk::Full);
  const absl::Status refusal = Open().status();
  ASSERT_THAT(refusal, FailsWith(StatusCode::kResourceExhausted, "disk is full"));

  const auto before = disk_.Files();
  auto store = Must(catalog_->OpenToRead("customer", refusal));
  EXPECT_EQ(Everything(*store), (Entries{{"in a table", "1"}, {"in the log", "2"}}));
  disk_.SetFault(nullptr);
  EXPECT_EQ(Put(*store, {{"a", "3"}}), refusal);
  EXPECT_EQ(store->Purge(), refusal);
  store.reset();
  EXPECT_EQ(disk_.Files(), before);
}

TEST_F(LevelDbTest, APurgeWithoutRoomLeavesTheStoreAtWork) {
  const auto store = Must(Open());
  ASSERT_THAT(Put(*store, {{"a", "1"}}), Succeeds());
  disk_.SetFault([](Step step) { return step == Step::kWrite ? ENOSPC : 0; });
  EXPECT_THAT(store->Purge(), FailsWith(StatusCode::kResourceExhausted, "disk is full"));
  disk_.SetFault(nullptr);
  EXPECT_THAT(Must(disk_.List(home_.parent_path())), testing::ElementsAre("1"));
  EXPECT_THAT(Put(*store, {{"b", "2"}}), Succeeds());
}

TEST_F(LevelDbTest, APurgeCutShortAtAnyStepLeavesOneWholeGeneration) {
  std::mt19937_64 random(1);
  int steps = 0;
  for (bool was_cut = true; was_cut; ++steps) {
    const Entries entries = {{"a", std::to_string(steps)}};
    auto store = Must(Open());
    ASSERT_THAT(Put(*store, entries), Succeeds());
    std::atomic<int> left = steps;
    disk_.SetFault([&](Step /*step*/) { return left-- > 0 ? 0 : EIO; });
    was_cut = !store->Purge().ok();
    store.reset();
    disk_.SetFault(nullptr);
    disk_.CutPower(SimulatedDisk::Unsynced::kTorn, random);

    store = Must(Open());
    EXPECT_EQ(Everything(*store), entries);
    EXPECT_EQ(Must(store->Read())->sequence(), steps + 1);
    EXPECT_EQ(Must(disk_.List(home_.parent_path())).size(), 1);
  }
  EXPECT_GT(steps, 10);
}

TEST_F(LevelDbTest, ACopyCutShortAtAnyStepIsWholeOrDoesNotOpen) {
  const auto copy = [&](const std::string& path) -> absl::Status {
    ASSIGN_OR_RETURN(const auto target, OpenFolderForCopy(path, disk_));
    ASSIGN_OR_RETURN(const auto draft, target->StartDraft());
    for (const char* domain : {"account", "customer"}) {
      RETURN_IF_ERROR(draft->Begin(domain, 7));
      RETURN_IF_ERROR(draft->Add({{{"a", domain}}}));
    }
    return draft->Adopt();
  };
  std::mt19937_64 random(1);
  int steps = 0;
  for (bool was_cut = true; was_cut; ++steps) {
    const std::string path = "/copy" + std::to_string(steps);
    std::atomic<int> left = steps;
    disk_.SetFault([&](Step /*step*/) { return left-- > 0 ? 0 : EIO; });
    was_cut = !copy(path).ok();
    disk_.SetFault(nullptr);
    disk_.CutPower(SimulatedDisk::Unsynced::kTorn, random);

    const auto opened = OpenDataFolder(path, IfMissing::kFail, disk_);
    if (was_cut && !opened.ok()) continue;
    ASSERT_THAT(opened.status(), Succeeds());
    for (const char* domain : {"account", "customer"}) {
      EXPECT_EQ(Everything(*Must((*opened)->Open(domain))), (Entries{{"a", domain}}));
    }
  }
  EXPECT_GT(steps, 10);
}

TEST_F(LevelDbTest, AFolderThatLostCurrentIsNotRecreated) {
  PutAndClose(ManyEntries('x'));
  Remove(home_ / "CURRENT");
  ExpectRefusedAndUnchanged();
}

TEST_F(LevelDbTest, ADomainThatLostItsGenerationIsNotRecreated) {
  PutAndClose({{"a", "1"}});
  Remove(home_);
  ExpectRefusedAndUnchanged();
}

TEST_F(LevelDbTest, ADamagedCommitThatWasAnsweredIsRefused) {
  PutAndClose({{"a", std::string(100, 'x')}});
  Flip(Files(".log").at(0), 0.5);
  ExpectRefusedAndUnchanged();
}

TEST_F(LevelDbTest, AGarbledCommitThatWasNotAnsweredIsDropped) {
  auto store = Must(Open());
  ASSERT_THAT(Put(*store, {{"kept", "1"}}), Succeeds());
  disk_.SetFault(FailSyncs);
  ASSERT_FALSE(Put(*store, {{"garbled", std::string(100'000, 'x')}}).ok());
  disk_.SetFault(nullptr);
  store.reset();
  Flip(Files(".log").at(0), 0.5);
  EXPECT_EQ(Everything(*Must(Open())), (Entries{{"kept", "1"}}));
}

TEST_F(LevelDbTest, ADamagedCommitBeforeAnotherIsRefusedEvenIfTheMarkIsBehind) {
  auto store = Must(Open());
  ASSERT_THAT(Put(*store, {{"a", std::string(1000, 'x')}}), Succeeds());
  ASSERT_THAT(Put(*store, {{"b", "2"}}), Succeeds());
  store.reset();
  disk_.Plant(home_ / "COMMITTED", "");
  Flip(Files(".log").at(0), 0.5);
  ExpectRefusedAndUnchanged();
}

TEST_F(LevelDbTest, AShortenedLogIsRefused) {
  PutAndClose({{"a", "1"}});
  Cut(Files(".log").at(0), 5);
  ExpectRefusedAndUnchanged();
}

TEST_F(LevelDbTest, AManifestThatLostATableIsRefusedThoughLaterCommitsAreThere) {
  catalog_ = Must(OpenDataFolder("/data", IfMissing::kFail, disk_, /*memtable_bytes=*/0));
  auto store = Must(Open());
  const Path first_log = Files(".log").at(0);
  ASSERT_THAT(Put(*store, {{"in a table", std::string(100'000, 'x')}}), Succeeds());
  ASSERT_THAT(Put(*store, {{"in the log", "2"}}), Succeeds());
  while (disk_.Exists(first_log)) std::this_thread::yield();
  store.reset();
  Cut(Files("MANIFEST").at(0), 5);
  ExpectRefusedAndUnchanged();
}

TEST_F(LevelDbTest, ATableIsNamedDurablyBeforeTheManifestNeedsIt) {
  int steps = 0;
  for (bool was_cut = true; was_cut; ++steps) {
    for (uint64_t seed = 0; seed < 8; ++seed) {
      SimulatedDisk disk;
      const auto catalog = Must(OpenDataFolder("/data", IfMissing::kCreate, disk, 0));
      auto store = Must(catalog->Open("customer"));
      ASSERT_THAT(Put(*store, {{"a", std::string(1'100'000, 'x')}}), Succeeds());
      std::atomic<int> left = steps;
      disk.SetFault([&](Step /*step*/) { return left-- > 0 ? 0 : EIO; });
      store.reset();  // Moves the long log into a table.
      was_cut = left < 0;
      disk.SetFault(nullptr);
      std::mt19937_64 random(seed);
      disk.CutPower(SimulatedDisk::Unsynced::kGarbled, random);
      ASSERT_THAT(catalog->Open("customer").status(), Succeeds()) << steps << " " << seed;
    }
  }
  EXPECT_GT(steps, 5);
}

TEST_F(LevelDbTest, ALostLogIsRefusedUntilTheLossIsAccepted) {
  PutAndClose({{"kept", "1"}});
  PutAndClose({{"lost", "2"}});
  Remove(Files(".log").at(0));
  EXPECT_THAT(Open().status(), IsDamage());
  EXPECT_THAT(Open().status(), FailsWith(StatusCode::kDataLoss, "COMMITTED"));
  Remove(home_ / "COMMITTED");
  EXPECT_EQ(Everything(*Must(Open())), (Entries{{"kept", "1"}}));
}

TEST_F(LevelDbTest, ADamagedTableNeverShowsTheOlderValuesBeneathIt) {
  WriteTwoTables();
  Flip(Files(".ldb").back(), 0.5);
  const auto store = Must(Open());
  const auto snapshot = Must(store->Read());

  std::vector<std::string> keys;
  for (const auto& [key, value] : ManyEntries('n')) keys.push_back(key);
  EXPECT_THAT(snapshot->Get(keys).status(), IsDamage());
  const auto expect_new = [](absl::string_view key, absl::string_view value) {
    EXPECT_EQ(value, std::string(400, 'n')) << key;
    return true;
  };
  EXPECT_THAT(snapshot->Scan("", kPastAllKeys, expect_new), IsDamage());
  EXPECT_THAT(store->Purge(), IsDamage());
}

TEST_F(LevelDbTest, AMissingTableIsRefusedOnOpening) {
  WriteTwoTables();
  Remove(Files(".ldb").front());
  ExpectRefusedAndUnchanged();
}

TEST_F(LevelDbTest, ATableThatGoesMissingIsNotAnAbsentKey) {
  WriteTwoTables();
  const auto store = Must(Open());
  Remove(Files(".ldb").front());
  const auto snapshot = Must(store->Read());
  EXPECT_THAT(snapshot->Get({"12345-absent"}).status(), IsDamage());
  EXPECT_THAT(snapshot->Scan("", kPastAllKeys, [](auto, auto) { return true; }), IsDamage());
}

TEST_F(LevelDbTest, ClosingLeavesNoLongLogToReplay) {
  PutAndClose(ManyEntries('x'));
  ASSERT_EQ(Files(".log").size(), 1);
  EXPECT_EQ(Bytes(Files(".log").front()), "");
}

TEST_F(LevelDbTest, DeletedKeysHaveNoInfoLogToLingerIn) {
  PutAndClose(ManyEntries('x'));
  EXPECT_THAT(Files("LOG"), testing::IsEmpty());
}

}  // namespace
}  // namespace ingot::storage
