// Rules of every kind, looking entities up, and rematching.
#include "base/limits.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class MatchingTest : public HubTest {
 protected:
  Reply<v1::ApplyModelResponse> TryRules(const std::string& rules) {
    return TryApply(R"(
      domain: person
      region: GB
      sources: {crm: {}, shop: {}, erp: {one_per_record: true}}
      fields:
        first: text
        last: text
        zip: code
        tax_id: code
        phone: phone
        email: {type: email, ignore: [Sales@x.com]}
        address: {group: {town: text}}
        papers: {items: {kind: text, number: code}, key: [kind]}
      match: {must_agree: [tax_id], rules: [)" +
                    rules + "]}");
  }
  void Rules(const std::string& rules) { EXPECT_EQ(TryRules(rules).status(), "OK"); }

  v1::MatchResponse Match(const std::string& json, const std::string& options = "") const {
    auto request = Make<v1::MatchRequest>(options);
    *request.mutable_fields() = ValuesFrom(json);
    return *Send<v1::MatchResponse>(request);
  }
  bool Links(const std::string& json) const { return Match(json).outcome() == v1::OUTCOME_LINKED; }

  static Lines Crowd(size_t count, const std::string& fields) {
    Lines entities;
    for (size_t i = 0; i < count; ++i) {
      entities.push_back(absl::StrCat("{'id': 'crm:", i, "', ", fields, "}"));
    }
    return entities;
  }
};

TEST_F(MatchingTest, ExactFoldsTextButNotCodes) {
  Rules("{exact: [last, address.town]}, {exact: [zip]}");
  Load({"{'id': 'crm:1', 'last': 'Müller  Ødegård', 'address': {'town': 'York'}, 'zip': 'ab1'}"});
  EXPECT_TRUE(Links("{'last': 'MULLER odegard', 'address': {'town': 'york'}}"));
  EXPECT_FALSE(Links("{'last': 'Müller Ødegård'}"));
  EXPECT_TRUE(Links("{'zip': 'ab1'}"));
  EXPECT_FALSE(Links("{'zip': 'AB1'}"));
}

TEST_F(MatchingTest, EachMeasureHoldsFromItsThresholdOn) {
  Rules("");
  Load({"{'id': 'crm:1', 'zip': '1', 'first': 'Bobby'}"});
  for (const auto& [measure, near, far] :
       std::vector<std::array<std::string, 3>>{{"jaro_winkler: 0.9067", "BOB", "Bo"},
                                               {"levenshtein: 0.8", "Robby", "Robbie"},
                                               {"bigram: 0.75", "Robby", "Bob"},
                                               {"trigram: 0.66", "Robby", "Bob"},
                                               {"soundex: true", "Bobbie", "Robby"}}) {
    Rules("{exact: [zip], similar: [{field: first, " + measure + "}]}");
    EXPECT_TRUE(Links("{'zip': '1', 'first': '" + near + "'}")) << measure;
    EXPECT_FALSE(Links("{'zip': '1', 'first': '" + far + "'}")) << measure;
    EXPECT_FALSE(Links("{'zip': '2', 'first': 'Bobby'}")) << measure;
  }
}

TEST_F(MatchingTest, ARuleAcrossFieldsFindsSwappedNamesBothWaysRound) {
  Rules(
      "{exact: [{field: first, other: last}], "
      "similar: [{field: last, other: first, jaro_winkler: 0.9}]}");
  Load({"{'id': 'crm:1', 'first': 'Martha', 'last': 'Jonathan'}"});
  EXPECT_TRUE(Links("{'first': 'Jonathan', 'last': 'Marhta'}"));
  EXPECT_TRUE(Links("{'first': 'Jonathon', 'last': 'Martha'}"));
  EXPECT_FALSE(Links("{'first': 'Martha', 'last': 'Jonathan'}"));
}

TEST_F(MatchingTest, MembersOfOneCollectionAgreeWithinOneItem) {
  Rules("{exact: [papers.kind, papers.number]}");
  Load({"{'id': 'crm:1', 'papers': [{'kind': 'a', 'number': '1'}, {'kind': 'b', 'number': '2'}]}"});
  EXPECT_TRUE(Links("{'papers': [{'kind': 'c', 'number': '3'}, {'kind': 'b', 'number': '2'}]}"));
  EXPECT_FALSE(Links("{'papers': [{'kind': 'a', 'number': '2'}, {'kind': 'b', 'number': '1'}]}"));
  Load({"{'id': 'crm:1', 'papers': {'op': 'DELETE', 'items': [{'kind': 'b'}]}}"});
  EXPECT_FALSE(Links("{'papers': [{'kind': 'b', 'number': '2'}]}"));
}

TEST_F(MatchingTest, PhonesMatchByWhatTheyDialInTheRegion) {
  Rules("{exact: [phone]}");
  Load({"{'id': 'crm:1', 'phone': '020 7946 0958'}"});
  EXPECT_TRUE(Links("{'phone': '+44 (20) 7946-0958'}"));
  EXPECT_FALSE(Links("{'phone': '+1 207 946 0958'}"));
  EXPECT_EQ(Field("crm:1", "phone"), "'020 7946 0958'");
}

TEST_F(MatchingTest, IgnoredValuesAndPlaceholdersAreStoredButNeverMatch) {
  Rules("{exact: [email]}, {exact: [last]}, {exact: [zip]}");
  EXPECT_EQ(Load(Crowd(2, "'email': 'sales@X.com', 'last': 'Unknown', 'zip': '00000'")),
            "CREATED CREATED");
  EXPECT_EQ(Field("crm:1", "email"), "'sales@X.com'");
}

TEST_F(MatchingTest, TheFirstRuleWithAHitDecidesOnAnyEntitysCurrentValues) {
  Rules("{exact: [email]}, {exact: [zip]}");
  EXPECT_EQ(Load({"{'id': 'crm:1', 'email': 'a@x.com', 'zip': '1'}",
                  "{'id': 'crm:2', 'email': 'b@x.com', 'zip': '1'}",
                  "{'id': 'crm:3', 'zip': '1', '_op': 'CREATE'}",
                  "{'id': 'shop:1', 'email': 'a@x.com'}", "{'id': 'shop:2', 'zip': '1'}"}),
            "CREATED LINKED CREATED LINKED MULTIPLE_MATCHES");
  EXPECT_THAT(Quarantine().at(0).problem().candidates(),
              testing::ElementsAre(IdOf("crm:1"), IdOf("crm:3")));
  Load({"{'id': 'crm:2', 'email': 'c@x.com'}"});
  EXPECT_FALSE(Links("{'email': 'b@x.com'}"));
}

TEST_F(MatchingTest, MustAgreeAndOnePerRecordStandInARulesWay) {
  Rules("{exact: [email]}");
  EXPECT_EQ(Load({"{'id': 'erp:A', 'email': 'a@x.com', 'tax_id': '1'}",
                  "{'id': 'erp:B', 'email': 'a@x.com'}", "{'id': 'crm:1', 'email': 'a@x.com'}",
                  "{'id': 'crm:2', 'email': 'a@x.com', 'tax_id': '2'}"}),
            "CREATED POSSIBLE_DUPLICATE LINKED CREATED");
  const v1::Candidate other = CALL(CompareRecords, "ref: 'erp:A' other_ref: 'crm:2'")->other();
  EXPECT_FALSE(other.matches());
  EXPECT_TRUE(other.rules(0).holds());
  EXPECT_EQ(other.obstacles(0), "they must agree on tax_id, but have 1 and 2");
  EXPECT_THAT(CALL(CompareRecords, "ref: 'erp:A' other_ref: 'crm:1'").status(),
              Is("FAILED_PRECONDITION", "one record"));
}

TEST_F(MatchingTest, ARuleThatWouldNeedAScanIsRefusedWithTheWayToMendIt) {
  EXPECT_THAT(TryRules("{similar: [{field: last, jaro_winkler: 0.9}]}").status(),
              Is("INVALID_ARGUMENT", "Add a field under `exact`"));
  EXPECT_THAT(TryRules("{exact: [papers]}").status(), Is("INVALID_ARGUMENT", "papers.kind"));
  EXPECT_THAT(TryRules("{exact: [nope]}").status(), Is("INVALID_ARGUMENT", "nope"));
  EXPECT_THAT(TryRules("{exact: [{field: zip, other: last}]}").status(),
              Is("INVALID_ARGUMENT", "another type"));
  EXPECT_THAT(CALL(ListModels, "")->domains(), IsEmpty());
  Rules("{similar: [{field: last, soundex: true}]}");
}

TEST_F(MatchingTest, ARecordThatRulesGrowIsReviewedAndThenCapped) {
  Rules("{exact: [zip]}");
  const auto response =
      *Send<v1::IncorporateResponse>(Batch(Crowd(limits::kRecordLinks + 1, "'zip': '9'")));
  EXPECT_THAT(response.results(limits::kCrowdedLinks - 1).notice(), HasSubstr("filed for review"));
  EXPECT_EQ(Outcome(response.results(limits::kRecordLinks)), "LIMIT_EXCEEDED");
  EXPECT_EQ(response.results(limits::kRecordLinks).problem().value(), "9");
  EXPECT_EQ(Reviews(), Lines{"CROWDED crm:0"});
}

TEST_F(MatchingTest, RematchTakesACrowdedRecordApartOnceItsRuleNoLongerHolds) {
  Rules("{exact: [zip]}, {exact: [email]}");
  Load(Crowd(limits::kCrowdedLinks, "'zip': '9'"));
  Load({"{'id': 'crm:3', 'email': 'a@x.com'}", "{'id': 'crm:4', 'email': 'a@x.com'}"});
  EXPECT_EQ(CALL(Rematch, "")->splits(), 0);
  Rules("{exact: [email]}");
  EXPECT_EQ(CALL(Rematch, "")->splits(), int64_t{limits::kCrowdedLinks} - 2);
  EXPECT_EQ(IdOf("crm:3"), IdOf("crm:4"));
  EXPECT_EQ(Get("crm:0").links_size(), 1);
  EXPECT_THAT(Reviews(), IsEmpty());
}

TEST_F(MatchingTest, AVeryCommonValueIsNotMatchedOnAndTheResultSaysSo) {
  Rules("{exact: [zip]}, {exact: [email]}");
  Load(Crowd(limits::kValueHolders + 1, "'zip': '9', '_op': 'CREATE'"));
  const v1::EntityResult result = Put("{'id': 'shop:1', 'zip': '9', 'email': 'a@x.com'}");
  EXPECT_EQ(Outcome(result), "CREATED");
  EXPECT_THAT(result.notice(), HasSubstr("zip \"9\" is shared by over 1000"));
  EXPECT_EQ(Load({"{'id': 'shop:2', 'zip': '9', 'email': 'a@x.com'}"}), "LINKED");
}

TEST_F(MatchingTest, MatchShowsEachComparisonAndWritesNothing) {
  Rules("{exact: [zip], similar: [{field: first, jaro_winkler: 0.9}]}");
  Load({"{'id': 'crm:1', 'zip': '1', 'first': 'Zoe'}",
        "{'id': 'erp:A', 'zip': '1', 'first': 'Bobby'}"});
  const v1::MatchResponse response = Match("{'zip': '1', 'first': 'BOB'}");
  EXPECT_EQ(response.record(), IdOf("erp:A"));
  ASSERT_EQ(response.candidates_size(), 2);
  EXPECT_TRUE(response.candidates(0).matches());
  EXPECT_EQ(response.candidates(0).rules(0).comparisons(1).ShortDebugString(),
            "comparison { field: \"first\" method: METHOD_JARO_WINKLER threshold: 0.9 } "
            "value: \"bob\" other_value: \"bobby\" score: 0.9067 holds: true");
  EXPECT_FALSE(response.candidates(1).matches());
  EXPECT_EQ(response.candidates(1).rules(0).other_entity(), "crm:1");
  EXPECT_EQ(Match("{'zip': '1', 'first': 'BOB'}", "source: 'erp'").problem().cause(),
            v1::CAUSE_POSSIBLE_DUPLICATE);
  EXPECT_EQ(Groups(), "crm:1 | erp:A");
}

TEST_F(MatchingTest, RematchPreviewsThenMergesAndUnmergeUndoesIt) {
  Rules("");
  Load({"{'id': 'crm:1', 'email': 'a@x.com'}", "{'id': 'crm:2', 'email': 'a@x.com', 'zip': '1'}",
        "{'id': 'crm:3', 'zip': '1'}", "{'id': 'crm:4', 'last': 'Hale'}",
        "{'id': 'crm:5', 'last': 'Hale'}"});
  Rules("{exact: [email]}, {exact: [zip]}, {exact: [last], then: review}");
  const auto preview = *CALL(Rematch, "decision {dry_run: true}");
  EXPECT_EQ(preview.merges(), 2);
  EXPECT_EQ(preview.reviews(), 1);
  EXPECT_EQ(Export().size(), 5U);
  EXPECT_THAT(Reviews(), IsEmpty());

  EXPECT_EQ(CALL(Rematch, "decision {actor: 'sam'}")->DebugString(), preview.DebugString());
  EXPECT_EQ(Groups(), "crm:1 crm:2 crm:3 | crm:4 | crm:5");
  EXPECT_EQ(Reviews(), Lines{"POSSIBLE_MATCH crm:4 crm:5"});
  EXPECT_EQ(LastChange("crm:1"), "UPDATED rematch sam");
  EXPECT_EQ(CALL(Unmerge, "ref: 'crm:1'")->other().links(0), "crm:3");
  EXPECT_EQ(CALL(Rematch, "")->pairs_size(), 0);
}

TEST_F(MatchingTest, RematchLeavesToAPersonWhatCouldGoEitherWay) {
  Rules("");
  Load({"{'id': 'crm:1', 'zip': '1', 'tax_id': '1'}", "{'id': 'crm:2', 'zip': '1', 'tax_id': '2'}",
        "{'id': 'crm:3', 'zip': '1'}", "{'id': 'erp:A', 'zip': '2'}",
        "{'id': 'erp:B', 'zip': '2'}"});
  Rules("{exact: [zip]}");
  EXPECT_EQ(CALL(Rematch, "")->merges(), 0);
  EXPECT_EQ(Reviews(), (Lines{"NOW_MATCHING crm:1 crm:3", "NOW_MATCHING crm:2 crm:3",
                              "NOW_MATCHING erp:A erp:B"}));
}

TEST_F(MatchingTest, RematchGoesThroughMoreRecordsThanOneCommitHolds) {
  Rules("");
  for (const char* source : {"crm", "shop"}) {
    Lines entities;
    for (int i = 1; i <= 1500; ++i) {
      entities.push_back(absl::StrCat("{'id': '", source, ":", i, "', 'zip': '", i, "'}"));
    }
    Load(entities);
  }
  Rules("{exact: [zip]}");
  EXPECT_EQ(CALL(Rematch, "decision {dry_run: true}")->merges(), 1500);
  EXPECT_EQ(CALL(Rematch, "")->merges(), 1500);
  Restart();
  EXPECT_EQ(Summary().records(), 1500);
  EXPECT_EQ(IdOf("shop:1500"), IdOf("crm:1500"));
}

}  // namespace
}  // namespace ingot
