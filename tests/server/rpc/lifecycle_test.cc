// Merging, parting, ending, restoring and rekeying.
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

constexpr char kBySam[] = " decision {actor: 'sam' reason: 'why'}";

class LifecycleTest : public HubTest {
 protected:
  LifecycleTest() {
    Apply(R"(
      domain: person
      sources: [crm, erp]
      fields:
        name: text
        email: email
        phones: {items: {kind: text, number: text, note: text}, key: [kind]}
      match: {rules: [{exact: [email]}]})");
    Load({"{'id': 'crm:1', 'name': 'Ann', 'email': 'a@x.com'}",
          "{'id': 'crm:2', 'name': 'Bo', 'email': 'b@x.com'}"});
  }
};

TEST_F(LifecycleTest, MergeKeepsTheFirstIdAndTheOtherLeadsToIt) {
  const std::string first = IdOf("crm:1");
  const std::string other = IdOf("crm:2");
  EXPECT_EQ(Merge(other, first, kBySam)->record().id(), other);
  Restart();
  EXPECT_EQ(IdOf(first), other);
  EXPECT_EQ(LastChange("crm:1"), "UPDATED merge sam why");
  EXPECT_EQ(History(other).back().other_record(), first);
  EXPECT_EQ(Export("include_ended: true").size(), 1U);
  EXPECT_EQ(Put("{'id': 'erp:A', 'email': 'a@x.com'}").record(), other);
  EXPECT_THAT(Merge(first, other).status(), Is("FAILED_PRECONDITION", "one record already"));
}

TEST_F(LifecycleTest, OnlyMarksMadeAfterAMergeReachTheOtherSide) {
  Load(
      {"{'id': 'crm:1', 'phones': [{'kind': 'home', 'number': '1', 'note': 'a'}, {'kind': 'fax'}]}",
       "{'id': 'crm:2', 'phones': [{'kind': 'home', 'number': '2'}]}",
       "{'id': 'crm:2', 'phones': {'op': 'DELETE', 'items': [{'kind': 'fax'}]}}"});
  EXPECT_EQ(Json(Merge("crm:1", "crm:2")->record().fields().at("phones"), "phones"),
            "[{'kind': 'home', 'number': '2', 'note': 'a'}, {'kind': 'fax'}]");
  Load({"{'id': 'crm:2', 'phones': [{'kind': 'work'}]}"});
  EXPECT_EQ(Field("crm:1", "phones"), "[{'kind': 'work'}]");
}

TEST_F(LifecycleTest, UnmergeUndoesMergesLatestFirst) {
  Load({"{'id': 'crm:3'}"});
  const Lines ids = {IdOf("crm:1"), IdOf("crm:2"), IdOf("crm:3")};
  EXPECT_EQ(Merge("crm:2", "crm:3").status(), "OK");
  EXPECT_EQ(Merge("crm:1", "crm:2").status(), "OK");
  EXPECT_EQ(IdOf(ids[2]), ids[0]);
  EXPECT_EQ(CALL(Unmerge, "ref: 'crm:1'", kBySam)->other().id(), ids[1]);
  EXPECT_EQ(Groups(), "crm:1 | crm:2 crm:3");
  EXPECT_EQ(LastChange("crm:2"), "RESTORED unmerge sam why");
  const v1::Change merged = History("crm:2").at(2);
  EXPECT_EQ(merged.kind(), v1::CHANGE_KIND_MERGED);
  EXPECT_EQ(merged.other_record(), ids[0]);
  EXPECT_THAT(CALL(Unmerge, "ref: 'crm:1'").status(), Is("FAILED_PRECONDITION", "unlink"));
  EXPECT_EQ(CALL(Unmerge, "ref: 'crm:2'")->other().id(), ids[2]);
}

TEST_F(LifecycleTest, UnmergeKeepsWhatEntitiesAndStewardsSaidMeanwhile) {
  EXPECT_EQ(Edit("crm:2", "{'name': 'Bob'}").status(), "OK");
  EXPECT_EQ(Json(Merge("crm:1", "crm:2")->record()), "{'email': 'b@x.com', 'name': 'Bob'}");
  Load({"{'id': 'crm:2', 'email': 'c@x.com'}", "{'id': 'erp:A', 'email': 'a@x.com'}"});
  const auto parted = *CALL(Unmerge, "ref: 'crm:2'");
  EXPECT_EQ(Json(parted.record()), "{'email': 'a@x.com', 'name': 'Ann'}");
  EXPECT_EQ(Json(parted.other()), "{'email': 'c@x.com', 'name': 'Bob'}");
  EXPECT_EQ(Groups(), "crm:1 erp:A | crm:2");
}

TEST_F(LifecycleTest, OnlyAStewardJoinsAgainWhatUnlinkParted) {
  Load({"{'id': 'erp:A', 'email': 'a@x.com', 'name': 'Al'}"});
  const auto parted = *CALL(Unlink, "ref: 'erp:A'", kBySam);
  EXPECT_EQ(Json(parted.record()), "{'email': 'a@x.com', 'name': 'Ann'}");
  EXPECT_EQ(LastChange("crm:1"), "UPDATED unlink sam why");
  EXPECT_EQ(LastChange("erp:A"), "CREATED unlink sam why");
  EXPECT_EQ(Load({"{'id': 'crm:1', '_op': 'DELETE'}", "{'id': 'crm:1', 'email': 'a@x.com'}"}),
            "DELETED CREATED");
  EXPECT_EQ(CALL(Rematch, "")->pairs_size(), 0);
  EXPECT_EQ(Merge("crm:1", "erp:A")->record().links_size(), 2);
}

TEST_F(LifecycleTest, UnlinkNeedsALinkedEntityThatIsNotAlone) {
  EXPECT_THAT(CALL(Unlink, "ref: 'crm:1'").status(), Is("FAILED_PRECONDITION", "only entity"));
  EXPECT_THAT(CALL(Unlink, "ref: '", IdOf("crm:1"), "'").status(), Is("INVALID_ARGUMENT"));
  Load({"{'id': 'crm:1', '_op': 'DELETE'}"});
  EXPECT_THAT(CALL(Unlink, "ref: 'crm:1'").status(), Is("FAILED_PRECONDITION", "deleted"));
}

TEST_F(LifecycleTest, AnEndedRecordTakesOnlyDeletesAndMatchesNothing) {
  Load({"{'id': 'erp:A', 'email': 'a@x.com'}"});
  EXPECT_EQ(CALL(EndRecord, "ref: 'crm:1'", kBySam)->record().state(), v1::RECORD_STATE_ENDED);
  EXPECT_EQ(LastChange("crm:1"), "ENDED end sam why");
  EXPECT_EQ(Load({"{'id': 'crm:1', 'name': 'Anne'}", "{'id': 'erp:A', '_op': 'DELETE'}",
                  "{'id': 'erp:B', 'email': 'a@x.com'}"}),
            "RECORD_END_DATED DELETED CREATED");
  EXPECT_THAT(Merge("crm:2", "crm:1").status(), Is("FAILED_PRECONDITION", "restore it first"));
  EXPECT_THAT(Edit("crm:1", "{'name': 'A'}").status(), Is("FAILED_PRECONDITION"));

  EXPECT_THAT(CALL(RestoreRecord, "ref: 'crm:1'", kBySam)->clashes(),
              testing::ElementsAre(IdOf("erp:B")));
  EXPECT_EQ(LastChange("crm:1"), "RESTORED restore sam why");
  EXPECT_EQ(Reviews(), Lines{"NOW_MATCHING crm:1 erp:B"});
  EXPECT_EQ(Resolve(1, "RESUBMIT"), "UPDATED");
}

TEST_F(LifecycleTest, OnlyWhatAStewardEndedIsRestored) {
  EXPECT_THAT(CALL(RestoreRecord, "ref: 'crm:1'").status(), Is("FAILED_PRECONDITION", "active"));
  Load({"{'id': 'crm:1', '_op': 'DELETE'}"});
  EXPECT_THAT(CALL(RestoreRecord, "ref: 'crm:1'").status(), Is("FAILED_PRECONDITION", "deleted"));
  EXPECT_THAT(CALL(EndRecord, "ref: 'crm:1'").status(), Is("FAILED_PRECONDITION", "already"));
}

TEST_F(LifecycleTest, RekeyRenamesAnEntityAndItsWritesInQuarantine) {
  const std::string id = IdOf("crm:1");
  Load({"{'id': 'crm:1', 'email': 'bad'}"});
  EXPECT_THAT(CALL(Rekey, "ref: 'crm:1' new_id: '2'").status(), Is("FAILED_PRECONDITION", "crm:2"));
  EXPECT_THAT(CALL(Rekey, "ref: 'crm:1' new_id: ' '").status(), Is("INVALID_ARGUMENT"));
  EXPECT_EQ(CALL(Rekey, "ref: 'crm:1' new_id: '9'", kBySam)->record().id(), id);
  Restart();
  EXPECT_EQ(LastChange("crm:9"), "UPDATED rekey sam why");
  EXPECT_EQ(Resolve(1, "RESUBMIT", "{'email': 'c@x.com'}"), "UPDATED");
  EXPECT_EQ(Groups(), "crm:9 | crm:2");
  EXPECT_THAT(CALL(GetRecord, "ref: 'crm:1'").status(), Is("NOT_FOUND"));
}

TEST_F(LifecycleTest, EachDecisionHonoursDryRunAndExpectedVersion) {
  Load({"{'id': 'crm:3'}"});
  EXPECT_EQ(Merge("crm:1", "crm:3").status(), "OK");
  const int64_t sequence = CALL(ListRecords, "")->sequence();
  for (const auto& [terms, status] :
       {std::pair("dry_run: true", "OK"), std::pair("expected_version: 1", "ABORTED")}) {
    const std::string request = absl::StrCat("ref: 'crm:1' decision {", terms, "} ");
    EXPECT_THAT(CALL(Merge, request, "other_ref: 'crm:2'").status(), StartsWith(status));
    EXPECT_THAT(CALL(Unmerge, request).status(), StartsWith(status));
    EXPECT_THAT(CALL(Unlink, request).status(), StartsWith(status));
    EXPECT_THAT(CALL(EndRecord, request).status(), StartsWith(status));
    EXPECT_THAT(CALL(Rekey, request, "new_id: '9'").status(), StartsWith(status));
  }
  EXPECT_EQ(CALL(ListRecords, "")->sequence(), sequence);
}

}  // namespace
}  // namespace ingot
