// The LevelDB engine on a disk that fails, and on files that were damaged.
#include <thread>

#include "absl/synchronization/notification.h"
#include "storage/data_folder.h"
#include "tests/storage/faulty_env.h"
#include "tests/storage/fixtures.h"

namespace ingot::storage {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;

MATCHER(IsDamage, "") { return testing::Value(arg, FailsWith(StatusCode::kDataLoss, "damaged")); }

void FlipMiddleByte(const Path& path) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  const auto middle = static_cast<std::streamoff>(fs::file_size(path) / 2);
  const int byte = file.seekg(middle).get();
  file.seekp(middle).put(static_cast<char>(~byte));
}

void CutInHalf(const Path& path) { fs::resize_file(path, fs::file_size(path) / 2); }

class LevelDbTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Store>> Open() { return catalog_->Open("customer"); }

  void PutAndClose(const Entries& entries) { ASSERT_THAT(Put(*Must(Open()), entries), Succeeds()); }

  // Oldest first.
  std::vector<Path> Files(const std::string& extension) {
    std::vector<Path> paths;
    for (const std::string& name : Must(ListFolder(home_))) {
      if (name.ends_with(extension)) paths.push_back(home_ / name);
    }
    return paths;
  }

  // Leaves an old table, and a new one that hides all its values. Only the new one is read on
  // opening.
  void WriteTwoTables() {
    PutAndClose(ManyEntries('o'));
    PutAndClose(ManyEntries('n'));
    ASSERT_EQ(Files(".ldb").size(), 2);
  }

  TempFolder folder_;
  const Path home_ = folder_.path() / "domains/customer/1";
  FaultyEnv env_;
  std::unique_ptr<Catalog> catalog_ =
      Must(OpenDataFolder(folder_.path(), IfMissing::kCreate, &env_));
};

TEST_F(LevelDbTest, AfterAFailedAppendCommitsAreRefusedUntilReopening) {
  auto store = Must(Open());
  ASSERT_THAT(Put(*store, {{"before", "1"}}), Succeeds());
  const auto disk_full = FailsWith(StatusCode::kResourceExhausted, "disk is full");
  env_.on_append = FaultyEnv::DiskFull;
  EXPECT_THAT(Put(*store, {{"torn", "2"}}), disk_full);
  env_.on_append = FaultyEnv::Pass;
  EXPECT_THAT(Put(*store, {{"refused", "3"}}), disk_full);
  EXPECT_EQ(Everything(*store), (Entries{{"before", "1"}}));

  store.reset();
  PutAndClose({{"after", "4"}});
  EXPECT_EQ(Everything(*Must(Open())), (Entries{{"after", "4"}, {"before", "1"}}));
}

TEST_F(LevelDbTest, AFailedSyncIsNotAcknowledgedAndLeavesTheBatchWholeOrAbsent) {
  const Entries unsure = {{"a", "1"}, {"b", "1"}};
  auto store = Must(Open());
  env_.on_sync = FaultyEnv::Broken;
  EXPECT_THAT(Put(*store, unsure), FailsWith(StatusCode::kInternal, "Input/output error"));
  env_.on_sync = FaultyEnv::Pass;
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
  env_.on_sync = [&] {
    syncing.Notify();
    has_read.WaitForNotification();
    return FaultyEnv::Pass();
  };
  const std::jthread writer([&] { EXPECT_THAT(Put(*store, {{"a", "1"}}), Succeeds()); });
  syncing.WaitForNotification();
  EXPECT_EQ(Everything(*store), Entries());
  has_read.Notify();
}

TEST_F(LevelDbTest, CreationThatFailsAtAnySyncCanBeTriedAgain) {
  int failures = 0;
  for (;; ++failures) {
    const std::string domain = "domain" + std::to_string(failures);
    env_.on_sync = [left = failures]() mutable {
      return left-- > 0 ? FaultyEnv::Pass() : FaultyEnv::Broken();
    };
    if (catalog_->Open(domain).ok()) break;
    env_.on_sync = FaultyEnv::Pass;
    EXPECT_THAT(catalog_->Open(domain).status(), Succeeds());
  }
  EXPECT_GT(failures, 1);
}

TEST_F(LevelDbTest, AFolderThatLostCurrentIsNotRecreated) {
  PutAndClose(ManyEntries('x'));
  fs::rename(home_ / "CURRENT", folder_.path() / "CURRENT");
  const std::vector<Path> files = Files("");
  EXPECT_THAT(Open().status(), FailsWith(StatusCode::kDataLoss, "CURRENT"));
  EXPECT_EQ(Files(""), files);

  fs::rename(folder_.path() / "CURRENT", home_ / "CURRENT");
  EXPECT_TRUE(Everything(*Must(Open())) == ManyEntries('x'));
}

TEST_F(LevelDbTest, ADomainThatLostItsGenerationIsNotRecreated) {
  PutAndClose({{"a", "1"}});
  fs::remove_all(home_);
  EXPECT_THAT(Open().status(), IsDamage());
  EXPECT_FALSE(fs::exists(home_));
}

TEST_F(LevelDbTest, ADamagedLogIsRefusedAndKept) {
  PutAndClose({{"a", std::string(100, 'x')}});
  const Path log = Files(".log").at(0);
  FlipMiddleByte(log);
  EXPECT_THAT(Open().status(), IsDamage());
  FlipMiddleByte(log);
  EXPECT_EQ(Everything(*Must(Open())).size(), 1);
}

TEST_F(LevelDbTest, AShortenedLogIsRefused) {
  PutAndClose({{"a", "1"}});
  CutInHalf(Files(".log").at(0));
  EXPECT_THAT(Open().status(), IsDamage());
}

TEST_F(LevelDbTest, ALostLogIsRefusedUntilTheLossIsAccepted) {
  PutAndClose({{"kept", "1"}});
  PutAndClose({{"lost", "2"}});
  fs::remove(Files(".log").at(0));
  EXPECT_THAT(Open().status(), IsDamage());
  EXPECT_THAT(Open().status(), FailsWith(StatusCode::kDataLoss, "COMMITTED"));
  fs::remove(home_ / "COMMITTED");
  EXPECT_EQ(Everything(*Must(Open())), (Entries{{"kept", "1"}}));
}

TEST_F(LevelDbTest, ADamagedTableNeverShowsTheOlderValuesBeneathIt) {
  WriteTwoTables();
  FlipMiddleByte(Files(".ldb").back());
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
}

TEST_F(LevelDbTest, AShortenedTableIsDamage) {
  PutAndClose(ManyEntries('x'));
  CutInHalf(Files(".ldb").at(0));
  EXPECT_THAT(Open().status(), IsDamage());
}

TEST_F(LevelDbTest, AMissingTableIsRefusedOnOpening) {
  WriteTwoTables();
  fs::remove(Files(".ldb").front());
  EXPECT_THAT(Open().status(), IsDamage());
}

TEST_F(LevelDbTest, ATableThatGoesMissingIsNotAnAbsentKey) {
  WriteTwoTables();
  const auto store = Must(Open());
  fs::remove(Files(".ldb").front());
  const auto snapshot = Must(store->Read());
  EXPECT_THAT(snapshot->Get({"12345-absent"}).status(), IsDamage());
  EXPECT_THAT(snapshot->Scan("", kPastAllKeys, [](auto, auto) { return true; }), IsDamage());
}

TEST_F(LevelDbTest, ClosingLeavesNoLongLogToReplay) {
  PutAndClose(ManyEntries('x'));
  ASSERT_EQ(Files(".log").size(), 1);
  EXPECT_EQ(fs::file_size(Files(".log").front()), 0);
}

TEST_F(LevelDbTest, DeletedKeysHaveNoInfoLogToLingerIn) {
  PutAndClose(ManyEntries('x'));
  EXPECT_THAT(Files("LOG"), testing::IsEmpty());
}

}  // namespace
}  // namespace ingot::storage
