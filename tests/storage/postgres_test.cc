// What only the PostgreSQL engine has: old versions, owners, and commits whose answer is lost.
#include <chrono>
#include <future>

#include "absl/time/clock.h"
#include "storage/postgres/roster.h"
#include "tests/storage/engines.h"

namespace ingot::storage::postgres {
namespace {

using absl::StatusCode;

class PostgresTest : public testing::TestWithParam<std::string> {
 protected:
  int Count(const std::string& sql) { return Must(link_->Script(sql)); }
  int Versions() { return Count("SELECT FROM ingot_rows_1 WHERE key >= '\\x01'"); }

  // The first pass notes where the store is, and the second collects up to there.
  void Collect() {
    for (int pass = 0; pass < 2; ++pass) {
      ASSERT_THAT(CollectRows(database_, absl::ZeroDuration(), [] { return true; }), Succeeds());
    }
  }

  void NameStandby(const std::string& name) {
    Count("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'");
    Count("SELECT pg_reload_conf()");
  }

  Engine engine_{GetParam()};
  Database& database_ = *engine_.database;
  std::unique_ptr<Store> store_ = Must(engine_.catalog->Open("customer"));
  std::unique_ptr<Link> link_ = Must(Link::Connect(engine_.url));
  Roster roster_{database_};
};

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(PostgresTest);
INSTANTIATE_TEST_SUITE_P(Engines, PostgresTest, testing::ValuesIn(WithPostgres({})),
                         [](const auto& engine) { return engine.param; });

TEST_P(PostgresTest, CollectsOnlyWhatNoNodeReads) {
  ASSERT_THAT(Put(*store_, {{"changed", "1"}, {"deleted", "1"}, {"kept", "1"}}), Succeeds());
  auto old = Must(store_->Read());
  ASSERT_THAT(store_->Commit(1, 2, {{{"changed", "2"}, {"deleted", std::nullopt}}}), Succeeds());
  ASSERT_THAT(roster_.Renew("", absl::Minutes(1)), Succeeds());
  Collect();
  EXPECT_EQ(Everything(*old), (Entries{{"changed", "1"}, {"deleted", "1"}, {"kept", "1"}}));

  old.reset();
  ASSERT_THAT(roster_.Renew("", absl::Minutes(1)), Succeeds());
  Collect();
  EXPECT_EQ(Count("SELECT FROM ingot_rows_1"), 2);
  EXPECT_EQ(Everything(*store_), (Entries{{"changed", "2"}, {"kept", "1"}}));
}

TEST_P(PostgresTest, ASnapshotThatAPurgeHasPassedSaysSo) {
  ASSERT_THAT(Put(*store_, {{"a", "1"}}), Succeeds());
  const auto old = Must(store_->Read());
  ASSERT_THAT(Put(*store_, {{"a", "2"}}), Succeeds());
  ASSERT_THAT(store_->Purge(), Succeeds());
  EXPECT_EQ(Versions(), 1);
  const auto too_old = FailsWith(StatusCode::kUnavailable, "no longer kept");
  EXPECT_THAT(old->Get({"a"}).status(), too_old);
  EXPECT_THAT(old->Scan("a", "b", [](auto, auto) { return true; }), too_old);
}

TEST_P(PostgresTest, AScanPassesLargeValuesAndLongRunsOfDeletes) {
  Entries kept;
  for (char key = 'a'; key < 'm'; ++key) kept[{key}] = std::string(900'000, key);
  ASSERT_THAT(Put(*store_, kept), Succeeds());
  Batch deletes;
  for (const auto& [key, value] : ManyEntries('x')) deletes.Delete(key);
  ASSERT_THAT(store_->Commit(1, 2, deletes), Succeeds());
  EXPECT_TRUE(Everything(*store_) == kept);
}

TEST_P(PostgresTest, GetsInOrderFindWhatABatchFinds) {
  std::vector<std::string> keys;
  Entries entries;
  for (int number = 0; number < 600; ++number) {
    keys.push_back({'r', static_cast<char>(number >> 8), static_cast<char>(number)});
    if (number % 7 != 0) entries[keys.back()] = std::string(number < 20 ? 400'000 : number, 'x');
  }
  ASSERT_THAT(Put(*store_, entries), Succeeds());
  ASSERT_THAT(store_->Commit(1, 2, {{{keys[50], std::nullopt}, {keys[51], "new"}}}), Succeeds());
  const auto snapshot = Must(store_->Read());
  std::vector<std::optional<std::string>> singly;
  singly.reserve(keys.size());
  for (const std::string& key : keys) singly.push_back(Must(snapshot->Get({key}))[0]);
  EXPECT_TRUE(singly == Must(snapshot->Get(keys)));
}

TEST_P(PostgresTest, AScanThatIsRepeatedFindsTheSame) {
  ASSERT_THAT(Put(*store_, {{"b", "1"}, {"d", "2"}, {"f", "3"}}), Succeeds());
  const auto snapshot = Must(store_->Read());
  const auto scan = [&](const char* begin, const char* end, size_t most) {
    std::string values;
    const auto add = [&](absl::string_view, absl::string_view value) {
      return values.append(std::string(value)).size() < most;
    };
    EXPECT_THAT(snapshot->Scan(begin, end, add), Succeeds());
    return values;
  };
  EXPECT_EQ(scan("c", "z", 1), "2");
  EXPECT_EQ(scan("d", "z", 9), "23");
  EXPECT_EQ(scan("c", "d", 1), "");
  EXPECT_EQ(scan("a", "z", 1), "1");
}

TEST_P(PostgresTest, AStoreChangesHandsOnlyAfterItsLeaseAndFencesItsOldOwner) {
  Roster rival(database_);
  const auto row = [&] { return Must(rival.Read()).stores.at(0); };
  ASSERT_THAT(roster_.Renew("", absl::Minutes(1)), Succeeds());
  ASSERT_THAT(roster_.Assign(row(), roster_.self()), Succeeds());
  LeasedStore owned(database_, row().id, 0);
  owned.WriteIn(row().epoch);
  ASSERT_THAT(rival.Assign(row(), rival.self()), Succeeds());
  ASSERT_THAT(Put(owned, {{"a", "1"}}), Succeeds());

  ASSERT_THAT(roster_.Renew("", absl::ZeroDuration()), Succeeds());
  ASSERT_THAT(rival.Assign(row(), rival.self()), Succeeds());
  EXPECT_THAT(Put(owned, {{"a", "2"}}), FailsWith(StatusCode::kUnavailable, "taken over"));
  EXPECT_EQ(Versions(), 1);
}

TEST_P(PostgresTest, ACommitThatNoStandbyHasIsNeitherAnsweredNorShownNorRepeated) {
  for (const std::string ending : {"pg_terminate_backend", "pg_cancel_backend"}) {
    const int before = Versions();
    const auto other = Must(engine_.catalog->Open("customer"));
    const auto await_waiters = [&](int count) {
      while (
          Count("SELECT FROM pg_stat_activity WHERE wait_event IN ('SyncRep', 'transactionid')") <
          count) {
        absl::SleepFor(absl::Milliseconds(5));
      }
    };
    NameStandby("missing");
    absl::SleepFor(absl::Milliseconds(300));  // Nothing tells when the server has taken that up.
    auto commit = std::async(std::launch::async, [&] {
      return store_->Commit(before, before + 1, {{{"a", ending}}});
    });
    await_waiters(1);
    Count("SELECT " + ending + "(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    while (Versions() == before) absl::SleepFor(absl::Milliseconds(5));
    auto read = std::async(std::launch::async, [&] { return Everything(*other); });
    await_waiters(2);
    EXPECT_EQ(commit.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
    EXPECT_EQ(read.wait_for(std::chrono::seconds(0)), std::future_status::timeout);

    NameStandby("");
    EXPECT_THAT(commit.get(), Succeeds());
    EXPECT_EQ(read.get(), (Entries{{"a", ending}}));
    EXPECT_EQ(Versions(), before + 1);
  }
}

}  // namespace
}  // namespace ingot::storage::postgres
