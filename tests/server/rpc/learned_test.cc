// Learned matching in a live hub, under weights that are written by hand.
#include <google/protobuf/text_format.h>

#include "ingot/v1/learning_service.pb.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

using ::testing::ElementsAre;

// From -10: an equal name adds 6, a day 6, an email 12 and a street 3. Each that differs takes 2.
constexpr char kWeights[] = R"pb(
  compare {
    fields: "name"
    kind: KIND_WORD
    exact: [ 6, 6, 6 ]
    similar: -2
  }
  compare {
    fields: "born"
    kind: KIND_DATE
    exact: [ 6, 6, 6 ]
    similar: -2
  }
  compare {
    fields: "email"
    kind: KIND_EMAIL
    exact: [ 12, 12, 12 ]
    similar: -2
  }
  compare {
    fields: "street"
    kind: KIND_WORD
    exact: [ 3, 3, 3 ]
    similar: -2
  }
  keys { equal: "name" }
  keys { equal: "email" }
  prior: -10
  link: 0
  review: -2)pb";

constexpr char kAnnabel[] = "'name': 'Annabel', 'born': '1980-05-01'";

std::string With(const std::string& id, const std::string& fields) {
  return absl::StrCat("{'id': '", id, "', ", fields, "}");
}

class LearnedTest : public HubTest {
 protected:
  LearnedTest() {
    Apply(R"(
      domain: person
      sources: {crm: {}, erp: {}, shop: {}, hr: {one_per_record: true}}
      fields:
        name: text
        born: date
        email: {type: email, ignore: [desk@x.com]}
        street: text
        tax: code
        badge: code
        tags: {items: text}
        phones: {items: {kind: text, number: text}, key: [kind]}
      match: {must_agree: [tax], rules: [{exact: [badge]}]})");
    EXPECT_EQ(Weigh(kWeights), "OK");
  }

  std::string Weigh(const std::string& learned) {
    v1::ApplyModelRequest request;
    *request.mutable_model() = Model();
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        learned, request.mutable_model()->mutable_match()->mutable_learned()));
    return Send<v1::ApplyModelResponse>(request).status();
  }

  v1::MatchResponse Match(const std::string& fields) const {
    auto request = Make<v1::MatchRequest>("");
    *request.mutable_fields() = ValuesFrom("{" + fields + "}");
    return *Send<v1::MatchResponse>(request);
  }
};

TEST_F(LearnedTest, AScoreLinksOrGoesToReviewOrDoesNeither) {
  EXPECT_EQ(Load({With("crm:1", absl::StrCat(kAnnabel, ", 'street': 'Mill'")),
                  With("erp:A", kAnnabel), With("erp:B", "'name': 'Annabel', 'street': 'Mill'"),
                  With("erp:C", "'name': 'Annabel'")}),
            "CREATED LINKED CREATED CREATED");
  EXPECT_THAT(Reviews(), ElementsAre("POSSIBLE_MATCH crm:1 erp:B"));
}

TEST_F(LearnedTest, ExplainAndMatchShowEachFieldsShare) {
  Load({With("crm:1", kAnnabel), With("erp:A", kAnnabel)});
  const v1::LinkExplanation link = CALL(Explain, "ref: 'crm:1'")->links(1);
  EXPECT_EQ(link.steps(0).kind(), v1::LINK_KIND_LEARNED);
  EXPECT_EQ(link.steps(0).other(), "crm:1");
  EXPECT_EQ(link.steps(0).score(), 2);
  EXPECT_EQ(link.score().total(), 2);

  const v1::MatchResponse found = Match(kAnnabel);
  EXPECT_EQ(found.record(), IdOf("crm:1"));
  ASSERT_EQ(found.candidates_size(), 1);
  const v1::Score& score = found.candidates(0).score();
  EXPECT_TRUE(found.candidates(0).matches());
  EXPECT_EQ(score.prior(), -10);
  EXPECT_EQ(score.shares(0).bits(), 6);
  EXPECT_EQ(score.shares(0).level(), "exact");
  EXPECT_THAT(score.shares(0).other_values(), ElementsAre("Annabel"));
  EXPECT_EQ(score.shares(2).level(), "missing");
}

TEST_F(LearnedTest, AnEntityThatBelongsToTwoRecordsMergesThemReversibly) {
  Load({With("crm:1", kAnnabel), With("erp:A", "'email': 'ann@x.com'")});
  const std::string older = IdOf("crm:1");
  EXPECT_EQ(Put(With("shop:x", absl::StrCat(kAnnabel, ", 'email': 'ann@x.com'"))).record(), older);
  EXPECT_EQ(Groups(), "crm:1 erp:A shop:x");
  EXPECT_THAT(LastChange("crm:1"), StartsWith("UPDATED merge shop:x learned score"));
  EXPECT_EQ(CALL(Unmerge, "ref: 'crm:1'").status(), "OK");
  EXPECT_EQ(CALL(Rematch, "")->merges(), 0);
  EXPECT_NE(IdOf("crm:1"), IdOf("erp:A"));
}

TEST_F(LearnedTest, MustAgreeAndIgnoredValuesHold) {
  EXPECT_EQ(Load({With("crm:1", absl::StrCat(kAnnabel, ", 'tax': 'T1'")),
                  With("erp:A", "'email': 'ann@x.com', 'tax': 'T2'"),
                  With("shop:x", absl::StrCat(kAnnabel, ", 'email': 'ann@x.com'")),
                  With("crm:2", "'email': 'desk@x.com'"), With("crm:3", "'email': 'Desk@x.com'")}),
            "CREATED CREATED LINKED CREATED CREATED");
  EXPECT_NE(IdOf("crm:1"), IdOf("erp:A"));
  EXPECT_EQ(CALL(Rematch, "")->merges(), 0);
}

TEST_F(LearnedTest, ABetterEntityDisplacesALearnedLinkOfItsSource) {
  const std::string whole = absl::StrCat(kAnnabel, ", 'email': 'ann@x.com'");
  EXPECT_EQ(Load({With("crm:1", whole), With("hr:1", kAnnabel), With("hr:2", whole)}),
            "CREATED LINKED LINKED");
  EXPECT_EQ(Groups(), "crm:1 hr:2 | hr:1");
  EXPECT_EQ(CALL(Explain, "ref: 'hr:1'")->links(0).steps(0).kind(), v1::LINK_KIND_DISPLACED);
}

TEST_F(LearnedTest, ARulesLinkIsNeitherDisplacedNorSplit) {
  const std::string whole = absl::StrCat(kAnnabel, ", 'email': 'ann@x.com'");
  Load(
      {With("crm:1", whole + ", 'badge': '7'"), With("hr:1", "'badge': '7'"), With("hr:2", whole)});
  EXPECT_EQ(CALL(Rematch, "")->splits(), 0);
  EXPECT_EQ(Groups(), "crm:1 hr:1 | hr:2");
}

TEST_F(LearnedTest, TheMatcherFollowsUpdatesDeletesEndsAndRestarts) {
  Load({With("crm:1", kAnnabel)});
  const auto links = [&](const std::string& fields) { return !Match(fields).record().empty(); };
  EXPECT_TRUE(links(kAnnabel));
  Load({With("crm:1", "'name': 'Beatrix', 'email': 'bea@x.com'")});
  EXPECT_FALSE(links(kAnnabel));
  Restart();
  EXPECT_TRUE(links("'email': 'bea@x.com'"));
  EXPECT_EQ(CALL(EndRecord, "ref: 'crm:1'").status(), "OK");
  EXPECT_FALSE(links("'email': 'bea@x.com'"));
  EXPECT_EQ(CALL(RestoreRecord, "ref: 'crm:1'").status(), "OK");
  EXPECT_TRUE(links("'email': 'bea@x.com'"));
  Load({With("crm:1", "'_op': 'DELETE'")});
  EXPECT_FALSE(links("'email': 'bea@x.com'"));
}

TEST_F(LearnedTest, AnUpdateThatMakesTwoRecordsAlikeIsFiledAndMergesNothing) {
  Load({With("crm:1", kAnnabel), With("erp:A", "'name': 'Annabel'"), With("erp:A", kAnnabel)});
  EXPECT_EQ(Groups(), "crm:1 | erp:A");
  EXPECT_THAT(Reviews(), ElementsAre("POSSIBLE_MATCH crm:1 erp:A"));
}

TEST_F(LearnedTest, ADryRunSeesItsOwnEntitiesAndLeavesNoTrace) {
  EXPECT_EQ(Load({With("crm:1", kAnnabel), With("erp:A", kAnnabel)}, "dry_run: true"),
            "CREATED LINKED");
  EXPECT_EQ(Match(kAnnabel).candidates_size(), 0);
  EXPECT_EQ(Load({With("crm:2", "'name': 'Other'"), With("erp:A", kAnnabel)}), "CREATED CREATED");
}

TEST_F(LearnedTest, RematchMergesAndSplitsAsTodaysWeightsSay) {
  Load({With("crm:1", kAnnabel), With("erp:A", kAnnabel), With("crm:2", "'email': 'bo@x.com'"),
        With("erp:B", "'email': 'bo@x.com', '_op': 'CREATE'")});
  std::string stricter = kWeights;
  stricter.replace(stricter.find("[ 6, 6, 6 ]"), 11, "[ 1, 1, 1 ]");
  EXPECT_EQ(Weigh(stricter), "OK");

  const v1::RematchResponse preview = *CALL(Rematch, "decision {dry_run: true}");
  EXPECT_EQ(Groups(), "crm:1 erp:A | crm:2 | erp:B");
  const v1::RematchResponse done = *CALL(Rematch, "");
  EXPECT_EQ(Groups(), "crm:1 | crm:2 erp:B | erp:A");
  for (const v1::RematchResponse& each : {preview, done}) {
    EXPECT_EQ(each.merges(), 1);
    EXPECT_EQ(each.splits(), 1);
  }
  EXPECT_EQ(CALL(Rematch, "")->pairs_size(), 0);
}

TEST_F(LearnedTest, TrainKeepsTheComparisonsAndCountsStewardsDecisions) {
  EXPECT_THAT(CALL(Train, "").status(), Is("FAILED_PRECONDITION", "no entities"));
  Load({With("crm:1", kAnnabel), With("erp:A", kAnnabel), With("crm:2", "'name': 'Bo'"),
        With("erp:B", "'name': 'Bob'")});
  EXPECT_EQ(CALL(Unlink, "ref: 'erp:A'").status(), "OK");
  EXPECT_EQ(Merge("crm:2", "erp:B").status(), "OK");
  const int64_t version = Model().version();
  EXPECT_EQ(CALL(Train, "dry_run: true")->decisions(), 2);
  EXPECT_EQ(Model().version(), version);
  EXPECT_EQ(CALL(Train, "")->entities(), 4);
  EXPECT_EQ(Model().version(), version + 1);
  EXPECT_EQ(Model().match().learned().compare_size(), 4);
}

TEST_F(LearnedTest, ACollectionIsComparedByItsFirstValueInSortedOrder) {
  EXPECT_EQ(Weigh(R"pb(compare { fields: "phones.number" kind: KIND_WORD exact: 12 similar: -2 }
                       keys { equal: "phones.number" }
                       prior: -10)pb"),
            "OK");
  Load({With("crm:1", "'phones': [{'kind': 'a', 'number': 'yy'}, {'kind': 'b', 'number': 'xx'}]")});
  EXPECT_EQ(Match("'phones': [{'kind': 'c', 'number': 'xx'}]").record(), IdOf("crm:1"));
  Load({With("crm:1", "'phones': [{'kind': 'a', 'number': 'yy'}]")});
  EXPECT_EQ(Match("'phones': [{'kind': 'c', 'number': 'xx'}]").record(), "");
}

TEST_F(LearnedTest, WeightsMustNameValuesOfTheModel) {
  const auto naming = [&](const std::string& field) {
    return Weigh(absl::StrCat("compare {fields: '", field, "' kind: KIND_WORD exact: 1 similar: 0}",
                              "keys {equal: '", field, "'}"));
  };
  EXPECT_THAT(naming("nam"), Is("INVALID_ARGUMENT", "not in the model"));
  EXPECT_THAT(naming("phones"), Is("INVALID_ARGUMENT", "has members"));
}

}  // namespace
}  // namespace ingot
