#include "server/learn/matcher.h"

#include <gmock/gmock.h>

#include "server/learn/cluster.h"
#include "server/learn/message.h"
#include "tests/server/learn/fixtures.h"

namespace ingot::learn {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr absl::string_view kBorn = "1980-05-17";
constexpr absl::string_view kEmail = "anna@mail.example";

Score ScorePair(Texts a, Texts b) {
  Matcher matcher = HandWrittenMatcher();
  Add(matcher, 0, 0, std::move(a));
  Add(matcher, 1, 0, std::move(b));
  return matcher.ScoreOf({matcher.population()[0]}, {matcher.population()[1]});
}

TEST(Score, IsThePriorAndEachFieldsShare) {
  const Score score =
      ScorePair({"Anna", kBorn, "1 Elm St", "York"}, {"Ana", kBorn, "1 Elm St", "York"});
  EXPECT_THAT(absl::MakeSpan(score.evidence.bits).first(5), ElementsAre(6, 9, 10, 1, 0));
  EXPECT_EQ(score.total, -12 + 26);
}

TEST(Score, AMoveCountsOnce) {
  EXPECT_EQ(
      ScorePair({"Anna", kBorn, "1 Elm St", "York"}, {"Anna", kBorn, "77 Quay", "Bath"}).total,
      -12 + 8 + 9 - 3 - 0.5);
}

TEST(Score, TwinsStayApartUnlessTheyShareAnEmail) {
  EXPECT_EQ(ScorePair({"Anna", kBorn, "1 Elm St"}, {"Ruth", kBorn, "1 Elm St"}).total, 3 - 5);
  EXPECT_GT(
      ScorePair({"Anna", kBorn, "1 Elm St", "", kEmail}, {"Ruth", kBorn, "1 Elm St", "", kEmail})
          .total,
      0);
}

TEST(Matcher, ACommonValueWeighsLess) {
  Matcher matcher = HandWrittenMatcher();
  for (Number i = 0; i < 17; ++i) Add(matcher, i, 0, {"Anna"});
  EXPECT_EQ(matcher.ScoreOf({matcher.population()[0]}, {matcher.population()[1]}).total, -12 + 6);
}

TEST(Matcher, FindsOnlyWhatItHoldsNow) {
  Matcher matcher = HandWrittenMatcher();
  Add(matcher, 3, 0, {"Anna", kBorn});
  Add(matcher, 5, 0, {"Anna", kBorn, "", "", kEmail});
  const std::string features = matcher.model().extractor.Extract({"Anna", kBorn, "", "", kEmail});
  const Subject outsider{0, features};
  const Matcher copy = matcher;
  matcher.Remove(5);
  matcher.Remove(99);
  EXPECT_THAT(matcher.Candidates(outsider), ElementsAre(Candidate{3, 5}));
  Add(matcher, 3, 0, {"Ruth"});
  EXPECT_THAT(matcher.Candidates(outsider), IsEmpty());
  EXPECT_THAT(copy.Candidates(outsider), ElementsAre(Candidate{5, 20}, Candidate{3, 5}));
}

TEST(Cluster, JoinsBestPairsFirstAndListsTheReviewBand) {
  Matcher matcher = HandWrittenMatcher({1});
  Add(matcher, 0, 0, {"Anna", kBorn, "", "", kEmail});
  Add(matcher, 1, 1, {"Anna", kBorn});
  Add(matcher, 2, 1, {"Anna", kBorn, "", "", kEmail});
  Add(matcher, 4, 0, {"Ruth"});
  Add(matcher, 5, 0, {"Ruth"});
  const Clustering clustering = Cluster(matcher);
  EXPECT_THAT(clustering.merges, ElementsAre(Join{0, 2, 20}));
  EXPECT_THAT(clustering.reviews, ElementsAre(Join{4, 5, -4}));
  EXPECT_THAT(clustering.group_of, ElementsAre(0, 1, 0, 3, 4, 5));
}

TEST(Cluster, KeepsGivenGroupsAndHeedsTheVeto) {
  Matcher matcher = HandWrittenMatcher();
  for (Number i = 0; i < 3; ++i) Add(matcher, i, 0, {"Anna", kBorn});
  Add(matcher, 3, 0, {"Ruth"});
  const auto holds_ruth = [](absl::Span<const Number> a, absl::Span<const Number> b) {
    return std::ranges::count(a, 3) + std::ranges::count(b, 3) > 0;
  };
  EXPECT_THAT(Cluster(matcher, {.groups = {{3, 2}}}).group_of, ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(Cluster(matcher, {.groups = {{3, 2}}, .veto = holds_ruth}).group_of,
              ElementsAre(0, 0, 2, 2));
}

class Arrival : public testing::Test {
 protected:
  Decision Arrive(Source source, Texts values) {
    const Number number = matcher_.population().end();
    Add(matcher_, number, source, std::move(values));
    return records_.Place(matcher_, number);
  }

  Matcher matcher_ = HandWrittenMatcher({1});
  FakeRecords records_;
};

TEST_F(Arrival, LinksOrFilesForReview) {
  EXPECT_FALSE(Arrive(0, {"Anna", kBorn}).link);
  EXPECT_EQ(Arrive(0, {"Anna", kBorn}).link, (Candidate{0, 5}));
  const Decision unsure = Arrive(0, {"Anna"});
  EXPECT_FALSE(unsure.link);
  EXPECT_EQ(unsure.reviews.size(), 1);
}

TEST_F(Arrival, MergesTwoRecordsThatItClearlyBelongsTo) {
  Arrive(0, {"Anna", "", "", "", kEmail});
  Arrive(0, {"Anna", kBorn, "1 Elm St"});
  EXPECT_EQ(Arrive(0, {"Anna", kBorn, "1 Elm St", "", kEmail}).merges.size(), 1);
  EXPECT_THAT(records_.Members(0), ElementsAre(0, 1, 2));
}

TEST_F(Arrival, PassesOverAForbiddenRecord) {
  Arrive(0, {"Anna", kBorn});
  records_.forbidden = 0;
  EXPECT_FALSE(Arrive(0, {"Anna", kBorn}).link);
}

TEST_F(Arrival, DisplacesOnlyAWeakerLearnedLink) {
  Arrive(0, {"Anna", kBorn, "1 Elm St", "", kEmail});
  Arrive(1, {"Anna", kBorn});
  EXPECT_FALSE(Arrive(1, {"Ana", kBorn, "1 Elm Road"}).link);
  EXPECT_EQ(Arrive(1, {"Anna", kBorn, "", "", kEmail}).displaced, 1);
  EXPECT_THAT(records_.Members(0), ElementsAre(0, 3));
  records_.may_displace = false;
  EXPECT_FALSE(Arrive(1, {"Anna", kBorn, "1 Elm St", "", kEmail}).link);
}

TEST(Compile, SaysWhatIsWrong) {
  using Edit = void (*)(v1::Learned&);
  const std::pair<Edit, std::string> cases[] = {
      {[](auto& m) { m.set_review(1); }, "review is 1"},
      {[](auto& m) { m.set_prior(std::nan("")); }, "prior is nan"},
      {[](auto& m) { m.clear_keys(); }, "keys needs"},
      {[](auto& m) { m.add_keys(); }, "either equal or words"},
      {[](auto& m) { m.add_keys()->add_equal("zip"); }, "names 'zip'"},
      {[](auto& m) { m.add_keys()->add_words("born"); }, "has no words"},
      {[](auto& m) { m.add_compare(); }, "entry 6"},
      {[](auto& m) { m.mutable_compare(0)->clear_kind(); }, "'name' needs a kind"},
      {[](auto& m) { m.mutable_compare(0)->clear_exact(); }, "exact of 'name'"},
      {[](auto& m) { m.mutable_compare(0)->add_fields("city"); }, "'city' is compared twice"},
      {[](auto& m) { m.mutable_compare(0)->add_overlaps()->set_with("name"); }, "with itself"},
  };
  for (const auto& [edit, words] : cases) {
    v1::Learned learned = HandWritten();
    edit(learned);
    const absl::Status status = Compile(learned).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
    EXPECT_THAT(std::string(status.message()), testing::HasSubstr(words));
  }
}

TEST(Compile, IsUndoneByToMessage) {
  EXPECT_EQ(ToMessage(Compile(HandWritten()).value()).DebugString(), HandWritten().DebugString());
}

}  // namespace
}  // namespace ingot::learn
