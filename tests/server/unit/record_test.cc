// Differences between versions of a record, and record ids.
#include <gmock/gmock.h>

#include <random>

#include "server/ledger/record_id.h"
#include "server/record/diff.h"

namespace ingot {
namespace {

Golden RandomGolden(std::mt19937& random) {
  const auto cells = [&] {
    std::vector<Cell> some;
    for (FieldNumber field = 1; field <= 3; ++field) {
      if (random() % 3 != 0) some.push_back({field, random() % 4 == 0 ? "a" : "b"});
    }
    return some;
  };
  Golden golden{.cells = cells()};
  for (const char* link : {"a:1", "a:2", "b:1"}) {
    if (random() % 2 == 0) golden.links.emplace_back(link);
  }
  for (FieldNumber field = 4; field <= 5; ++field) {
    std::vector<Item> items;
    for (const char* key : {"p", "q", "r", "s"}) {
      if (random() % 3 != 0)
        items.push_back({key, random() % 4 == 0 ? cells() : std::vector<Cell>()});
    }
    if (random() % 2 == 0) absl::c_shuffle(items, random);
    if (!items.empty()) golden.collections.push_back({field, std::move(items)});
  }
  return golden;
}

TEST(Diff, PatchTurnsAnyRecordIntoAnyOther) {
  for (int seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    Golden golden = RandomGolden(random);
    const Golden after = RandomGolden(random);
    const Diff diff = Compare(golden, after, /*replaced=*/{5});
    ASSERT_EQ(diff.empty(), golden == after) << "seed " << seed;
    Patch(diff, golden);
    ASSERT_TRUE(golden == after) << "seed " << seed;
    ASSERT_TRUE(Compare(golden, after, {}).empty()) << "seed " << seed;
  }
}

TEST(Diff, AChangedItemEndsOnlyInACollectionThatWasReplaced) {
  const Golden before{.collections = {{1, {{"home", {{2, "old"}}}}}}};
  const Golden after{.collections = {{1, {{"home", {{2, "new"}}}}}}};
  EXPECT_THAT(Compare(before, after, {}).collections.at(0).ended, testing::IsEmpty());
  EXPECT_THAT(Compare(before, after, {1}).collections.at(0).ended, testing::ElementsAre("home"));
}

TEST(RecordId, LeadsBackToItsNumberInItsOwnDomainOnly) {
  const KeyHasher ours(1);
  const KeyHasher theirs(2);
  for (const RecordNumber number : {1U, 2U, 1000U, UINT32_MAX}) {
    const std::string id = FormatRecordId(ours, number);
    EXPECT_THAT(id, testing::MatchesRegex("r[0-9a-z]{13}"));
    EXPECT_EQ(ParseRecordId(ours, id), number);
    EXPECT_EQ(ParseRecordId(theirs, id), std::nullopt);
  }
}

TEST(RecordId, AMistypedOneLeadsNowhere) {
  const KeyHasher hasher(1);
  const std::string id = FormatRecordId(hasher, 7);
  for (size_t i = 0; i < id.size(); ++i) {
    for (const char wrong : {'0', 'z', 'I', ':'}) {
      std::string typed = id;
      if (std::exchange(typed[i], wrong) == wrong) continue;
      EXPECT_EQ(ParseRecordId(hasher, typed), std::nullopt) << typed;
    }
  }
  EXPECT_EQ(ParseRecordId(hasher, ""), std::nullopt);
}

}  // namespace
}  // namespace ingot
