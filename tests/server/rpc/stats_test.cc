// Statistics that follow the log against those that are counted afresh.
#include <random>

#include "ingot/v1/query_service.pb.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class StatsTest : public HubTest {
 protected:
  StatsTest() {
    Apply(R"(
      domain: person
      sources: [crm, crm-eu, erp]
      fields: {email: email, city: text, nicknames: {items: text}}
      tags: {local: city = Leeds, gone: _state = ENDED}
      match: {rules: [{exact: [email]}]})");
  }
};

TEST_F(StatsTest, ShowOverlapsAndChangesOverTime) {
  Load({"{'id': 'crm:1', 'email': 'a@x.com'}", "{'id': 'crm-eu:1', 'email': 'a@x.com'}",
        "{'id': 'erp:1', 'email': 'b@x.com'}", "{'id': 'crm:2', 'email': 'c@x.com'}"});
  EXPECT_EQ(CALL(GetStats, "")->activity_step().seconds(), 1);
  Advance(absl::Hours(50));
  *Merge("crm:1", "erp:1");
  Load({"{'id': 'crm:2', '_op': 'DELETE'}"});

  const auto stats = *CALL(GetStats, "");
  Lines overlaps;
  for (const v1::SourceOverlap& overlap : stats.overlaps()) {
    overlaps.push_back(
        absl::StrCat(overlap.first(), " ", overlap.second(), " ", overlap.records()));
  }
  EXPECT_EQ(overlaps, Lines({"crm crm-eu 1", "crm erp 1", "crm-eu erp 1"}));
  EXPECT_EQ(stats.activity_step().seconds(), 3600);
  ASSERT_EQ(stats.activity_size(), 51);
  EXPECT_THAT(stats.activity(0).ShortDebugString(), testing::EndsWith("} created: 3 updated: 1"));
  EXPECT_THAT(stats.activity(50).ShortDebugString(),
              testing::EndsWith("} updated: 1 ended: 1 merged: 1"));
}

TEST_F(StatsTest, FollowingGivesWhatAScanGives) {
  std::mt19937 random(7);
  const auto pick = [&](const Lines& choices) { return choices[random() % choices.size()]; };
  const auto entity = [&] { return absl::StrCat(pick({"crm:", "crm-eu:", "erp:"}), random() % 8); };
  for (int round = 0; round < 6; ++round) {
    for (int step = 0; step < 30; ++step) {
      const std::string says =
          pick({absl::StrCat("'email': '", random() % 12, "@x.com'"), "'city': 'Leeds'",
                "'city': null", "'nicknames': ['a', 'b']", "'nicknames': []", "'_op': 'DELETE'"});
      Load({absl::StrCat("{'id': '", entity(), "', ", says, "}")});
      // Any of these may be refused.
      if (step % 7 == 0) Merge(entity(), entity());
      if (step % 9 == 0) CALL(Unmerge, "ref: '", entity(), "'");
      if (step % 3 == 0) *CALL(GetStats, "");
      Advance(absl::Minutes(random() % 100));
    }
    const std::string followed = CALL(GetStats, "")->DebugString();
    Restart();
    EXPECT_EQ(CALL(GetStats, "")->DebugString(), followed);
  }
}

}  // namespace
}  // namespace ingot
