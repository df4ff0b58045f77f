// What every engine promises.
#include "storage/store.h"

#include <atomic>
#include <thread>

#include "storage/catalog.h"
#include "tests/storage/engines.h"

namespace ingot::storage {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;

class StoreTest : public testing::TestWithParam<std::string> {
 protected:
  std::vector<std::string> Keys(absl::string_view begin, absl::string_view end, size_t most = 99) {
    std::vector<std::string> keys;
    const auto collect = [&](absl::string_view key, absl::string_view /*value*/) {
      keys.emplace_back(key);
      return keys.size() < most;
    };
    EXPECT_THAT(Must(store_->Read())->Scan(begin, end, collect), Succeeds());
    return keys;
  }

  Engine engine_{GetParam()};
  Catalog* catalog_ = engine_.catalog.get();
  std::unique_ptr<Store> store_ = Must(catalog_->Open("customer"));
};

INSTANTIATE_TEST_SUITE_P(Engines, StoreTest, testing::ValuesIn(WithPostgres({"memory", "leveldb"})),
                         [](const auto& engine) { return engine.param; });

TEST_P(StoreTest, StartsEmptyAtSequenceZero) {
  EXPECT_EQ(Must(store_->Read())->sequence(), 0);
  EXPECT_THAT(Everything(*store_), IsEmpty());
}

TEST_P(StoreTest, GetsInTheOrderAskedAndTellsEmptyFromAbsent) {
  const std::string binary("k\0\xff", 3);
  ASSERT_THAT(Put(*store_, {{"a", "1"}, {"empty", ""}, {binary, binary}}), Succeeds());
  EXPECT_THAT(Must(Must(store_->Read())->Get({binary, "absent", "empty", "a", "a"})),
              ElementsAre(binary, std::nullopt, "", "1", "1"));
}

TEST_P(StoreTest, AppliesChangesInOrder) {
  Batch batch;
  batch.Put("rewritten", "1");
  batch.Put("rewritten", "2");
  batch.Put("deleted", "1");
  batch.Delete("deleted");
  batch.Delete("revived");
  batch.Put("revived", "3");
  ASSERT_THAT(store_->Commit(0, 1, batch), Succeeds());
  EXPECT_EQ(Everything(*store_), (Entries{{"revived", "3"}, {"rewritten", "2"}}));
}

TEST_P(StoreTest, ScansAHalfOpenRangeInByteOrder) {
  ASSERT_THAT(Put(*store_, {{"a", ""}, {"b", ""}, {"bb", ""}, {"c", ""}, {"\x80", ""}}),
              Succeeds());
  EXPECT_THAT(Keys("b", "c"), ElementsAre("b", "bb"));
  EXPECT_THAT(Keys("ba", kPastAllKeys), ElementsAre("bb", "c", "\x80"));
  EXPECT_THAT(Keys("", kPastAllKeys, 2), ElementsAre("a", "b"));
  EXPECT_THAT(Keys("b", "b"), IsEmpty());
  EXPECT_THAT(Keys("c", "a"), IsEmpty());
}

TEST_P(StoreTest, ALongScanVisitsEachKeyOnce) {
  ASSERT_THAT(Put(*store_, ManyEntries('x')), Succeeds());
  EXPECT_TRUE(Everything(*store_) == ManyEntries('x'));
}

TEST_P(StoreTest, ASnapshotIgnoresLaterCommits) {
  const Entries first = {{"changed", "1"}, {"deleted", "1"}};
  ASSERT_THAT(Put(*store_, first), Succeeds());
  const auto snapshot = Must(store_->Read());
  Batch batch;
  batch.Put("added", "2");
  batch.Put("changed", "2");
  batch.Delete("deleted");
  ASSERT_THAT(store_->Commit(1, 7, batch), Succeeds());
  ASSERT_THAT(Put(*store_, {{"changed", "3"}}), Succeeds());

  EXPECT_EQ(snapshot->sequence(), 1);
  EXPECT_EQ(Everything(*snapshot), first);
  EXPECT_THAT(Must(snapshot->Get({"added", "deleted"})), ElementsAre(std::nullopt, "1"));
  EXPECT_EQ(Must(store_->Read())->sequence(), 8);
  EXPECT_EQ(Everything(*store_), (Entries{{"added", "2"}, {"changed", "3"}}));
}

TEST_P(StoreTest, AVisitorMayCommit) {
  ASSERT_THAT(Put(*store_, {{"a", "1"}, {"b", "2"}}), Succeeds());
  const auto copy = [&](absl::string_view key, absl::string_view value) {
    return Put(*store_, {{std::string(key) + "'", std::string(value)}}).ok();
  };
  ASSERT_THAT(Must(store_->Read())->Scan("a", "z", copy), Succeeds());
  EXPECT_THAT(Keys("a", "z"), ElementsAre("a", "a'", "b", "b'"));
}

TEST_P(StoreTest, ARefusedCommitWritesNothingAndBlocksNothing) {
  Batch batch;
  batch.Put("a", "1");
  EXPECT_THAT(store_->Commit(3, 4, batch), FailsWith(StatusCode::kAborted, "sequence 0"));
  EXPECT_THAT(store_->Commit(0, 0, batch), FailsWith(StatusCode::kInvalidArgument, "sequence"));
  for (const std::string& key : {std::string(), std::string("\0sequence", 9)}) {
    EXPECT_THAT(Put(*store_, {{"a", "1"}, {key, "1"}}),
                FailsWith(StatusCode::kInvalidArgument, "key"));
  }
  EXPECT_THAT(Everything(*store_), IsEmpty());
  EXPECT_THAT(store_->Commit(0, 1, batch), Succeeds());
}

TEST_P(StoreTest, ReopeningFindsTheDataAndTheSequence) {
  ASSERT_THAT(Put(*store_, {{"a", "1"}}), Succeeds());
  ASSERT_THAT(store_->Commit(1, INT64_MAX, {}), Succeeds());
  store_.reset();
  store_ = Must(catalog_->Open("customer"));
  EXPECT_EQ(Must(store_->Read())->sequence(), INT64_MAX);
  EXPECT_EQ(Everything(*store_), (Entries{{"a", "1"}}));
}

TEST_P(StoreTest, DomainsAreListedInOrderAndShareNothing) {
  ASSERT_THAT(Put(*store_, {{"a", "1"}}), Succeeds());
  EXPECT_THAT(Everything(*Must(catalog_->Open("account"))), IsEmpty());
  EXPECT_THAT(Must(catalog_->List()), ElementsAre("account", "customer"));
}

TEST_P(StoreTest, APurgeChangesNothingThatCanBeRead) {
  ASSERT_THAT(Put(*store_, ManyEntries('x')), Succeeds());
  ASSERT_THAT(store_->Purge(), Succeeds());
  EXPECT_EQ(Must(store_->Read())->sequence(), 1);
  EXPECT_TRUE(Everything(*store_) == ManyEntries('x'));

  ASSERT_THAT(Put(*store_, ManyEntries('y')), Succeeds());
  ASSERT_THAT(store_->Purge(), Succeeds());
  store_.reset();
  store_ = Must(catalog_->Open("customer"));
  EXPECT_EQ(Must(store_->Read())->sequence(), 2);
  EXPECT_TRUE(Everything(*store_) == ManyEntries('y'));
}

TEST_P(StoreTest, RacingWritersWinEachSequenceOnceAndSeeWholeCommits) {
  constexpr uint64_t kCommits = 100;
  ASSERT_THAT(Put(*store_, {{"a", "1"}, {"b", "1"}}), Succeeds());
  std::atomic<uint64_t> wins = 1;
  const auto race = [&] {
    for (auto seen = Must(store_->Read()); seen->sequence() < kCommits;
         seen = Must(store_->Read())) {
      const uint64_t at = seen->sequence();
      EXPECT_THAT(Must(seen->Get({"a", "b"})), testing::Each(std::to_string(at)));
      Batch batch;
      for (const char* key : {"a", "b"}) batch.Put(key, std::to_string(at + 1));
      const absl::Status status = store_->Commit(at, at + 1, batch);
      ASSERT_TRUE(status.ok() || absl::IsAborted(status)) << status;
      if (status.ok()) ++wins;
    }
  };
  { const std::jthread writers[] = {std::jthread(race), std::jthread(race), std::jthread(race)}; }
  EXPECT_EQ(wins, kCommits);
}

}  // namespace
}  // namespace ingot::storage
