// The quarantine and the review queue.
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class QueuesTest : public HubTest {
 protected:
  QueuesTest() {
    Apply(R"(
      domain: person
      sources:
        crm: {}
        erp: {one_per_record: true}
        web: {approve: [create, update, delete]}
        shop: {barred: [tax_id]}
      fields:
        name: text
        email: email
        phone: code
        born: date
        tax_id: code
        age: integer
        address: {group: {town: text, floor: integer}}
        scores: {items: {game: text, points: integer}, key: [game]}
      match:
        must_agree: [tax_id]
        rules: [{exact: [email]}, {exact: [phone]}, {exact: [born], then: review}])");
  }

  std::string Bulk(const std::string& cause, const std::string& action,
                   const std::string& more = "") const {
    return CALL(BulkResolveQuarantine, "filter {cause: CAUSE_", cause,
                "} resolution {action: QUARANTINE_ACTION_", action, " ", more, "}")
        ->ShortDebugString();
  }

  std::string Decide(int64_t review, const std::string& action) const {
    return CALL(ResolveReview, "number: ", review, " action: REVIEW_ACTION_", action,
                " decision {actor: 'sam'}")
        .status();
  }

  void LoadTwins() const {
    Load({"{'id': 'crm:1', 'born': '1990-01-01'}", "{'id': 'crm:2', 'born': '1990-01-01'}"});
  }
};

TEST_F(QueuesTest, EntriesAreCountedByCauseSourceAndField) {
  Load({"{'id': 'crm:1', 'age': 'x'}", "{'id': 'erp:1', 'age': 'x'}", "{'id': 'crm:2', 'age': 'y'}",
        "{'id': 'web:1', 'name': 'Ann'}"});
  const v1::CountQuarantineResponse counted = *CALL(CountQuarantine, "");
  Lines groups;
  for (const v1::QuarantineGroup& group : counted.groups()) {
    groups.push_back(absl::StrCat(v1::Cause_Name(group.filter().cause()), " ",
                                  group.filter().source(), ".", group.filter().field(), " ",
                                  group.entries()));
  }
  EXPECT_EQ(groups,
            (Lines{"CAUSE_FIELD_FORMAT_ERROR crm.age 2", "CAUSE_FIELD_FORMAT_ERROR erp.age 1",
                   "CAUSE_REQUIRES_APPROVAL web.id 1"}));
}

TEST_F(QueuesTest, EntriesAreKeptWholeAndListedByFilterAndPage) {
  Load({"{'id': 'crm:1', 'name': 'Ann', 'age': 'x'}", "{'id': 'erp:1', 'born': 'x'}",
        "{'id': 'crm:2', 'nope': 1}"},
       "origin: 'a.csv' mode: WRITE_MODE_REPLACE");
  Restart();
  EXPECT_EQ(Quarantine("cause: CAUSE_FIELD_FORMAT_ERROR").size(), 2U);
  EXPECT_EQ(Quarantine("source: 'crm' id: '1'").size(), 1U);
  EXPECT_EQ(Quarantine("field: 'born'").at(0).number(), 2);
  const std::string token = CALL(ListQuarantine, "page_size: 2")->next_page_token();
  EXPECT_EQ(CALL(ListQuarantine, "page_token: '", token, "'")->entries_size(), 1);
  const v1::QuarantineEntry entry = CALL(GetQuarantine, "number: 1")->entry();
  EXPECT_EQ(entry.entity().fields().at("name").text(), "Ann");
  EXPECT_EQ(entry.origin(), "a.csv");
  EXPECT_EQ(entry.mode(), v1::WRITE_MODE_REPLACE);
  EXPECT_THAT(CALL(GetQuarantine, "number: 4").status(), Is("NOT_FOUND", "does not exist"));
}

TEST_F(QueuesTest, FixesAddUpUntilTheEntityGoesIn) {
  Load({"{'id': 'crm:1', 'age': 'x', 'nope': 1, 'address': {'town': 'York', 'floor': 'top'}}"});
  EXPECT_EQ(Resolve(1, "RESUBMIT", "{'address': {'floor': 9}}"), "FIELD_FORMAT_ERROR");
  EXPECT_EQ(Quarantine().at(0).problem().field(), "age");
  EXPECT_THAT(Resolve(1, "RESUBMIT", "{}", "remove: 'name'"), Is("FAILED_PRECONDITION"));
  EXPECT_EQ(Resolve(1, "RESUBMIT", "{'age': 4}", "remove: 'nope'"), "CREATED");
  EXPECT_EQ(Json(Get("crm:1")), "{'address': {'town': 'York', 'floor': 9}, 'age': 4}");
  EXPECT_EQ(LastChange("crm:1"), "CREATED resolve sam");
  EXPECT_THAT(Resolve(1, "REJECT"), Is("NOT_FOUND", "already been resolved"));
}

TEST_F(QueuesTest, ARowThatCouldNotBeReadIsStatedAnew) {
  EXPECT_EQ(Load({}, "source: 'crm' entities {unreadable {text: '1,\"Ann' reason: 'open quote'}}"),
            "PARSE_FAILURE");
  EXPECT_EQ(Resolve(1, "RESUBMIT"), "PARSE_FAILURE");
  EXPECT_EQ(Resolve(1, "RESUBMIT", "{'name': 'Ann'}", "set {key: 'id' value {text: '1'}}"),
            "CREATED");
  EXPECT_EQ(Field("crm:1", "name"), "'Ann'");
}

TEST_F(QueuesTest, ResolvingLateOverwritesNothingNewer) {
  const std::string bad = "{'id': 'crm:1', 'name': 'Old', 'age': 'x'}";
  Load({bad, "{'id': 'crm:1', 'name': 'New'}"});
  EXPECT_EQ(Put(bad).quarantine_entry(), 1);
  EXPECT_EQ(Quarantine().size(), 1U);
  EXPECT_EQ(Resolve(1, "RESUBMIT", "{'age': 4}"), "UPDATED");
  EXPECT_EQ(Json(Get("crm:1")), "{'age': 4, 'name': 'New'}");
}

TEST_F(QueuesTest, ASourceThatGoesBackToWhatItFirstSaidMeansThat) {
  Load({"{'id': 'web:1', 'name': 'Ann'}", "{'id': 'web:1', 'name': 'Bo'}",
        "{'id': 'web:1', 'name': 'Ann'}"});
  EXPECT_EQ(Bulk("REQUIRES_APPROVAL", "RESUBMIT"), "resolved: 2");
  EXPECT_EQ(Field("web:1", "name"), "'Ann'");
}

TEST_F(QueuesTest, ALaterWriteClosesAnEntryOnlyByStatingAllThatItStated) {
  const auto stays_open = [&](const std::string& bad, const std::string& later,
                              const std::string& options = "") {
    const std::string id = absl::StrCat(CALL(ListRecords, "")->sequence());
    EXPECT_EQ(Load({"{'id': 'crm:" + id + "', " + bad + "}"}), "FIELD_FORMAT_ERROR");
    Load({"{'id': 'crm:" + id + "', " + later + "}"}, options);
    return !Quarantine("id: '" + id + "'").empty();
  };
  EXPECT_TRUE(stays_open("'name': 'A', 'age': 'x'", "'age': 1"));
  EXPECT_FALSE(stays_open("'name': 'A', 'age': 'x'", "'age': 1, 'name': null"));
  EXPECT_FALSE(stays_open("'name': 'A', 'age': 'x'", "'age': 1", "mode: WRITE_MODE_REPLACE"));
  EXPECT_FALSE(stays_open("'age': 'x'", "'_op': 'DELETE'"));
  EXPECT_TRUE(stays_open("'age': 'x'", "'age': 1, '_time': '2020-01-01T00:00:00Z'"));
  EXPECT_TRUE(stays_open("'address': {'floor': 'x'}", "'address': {'town': 'York'}"));
  const std::string item = "'scores': [{'_op': 'UPSERT', 'game': 'go', 'points': 'x'}]";
  EXPECT_TRUE(stays_open(item, "'scores': [{'_op': 'UPSERT', 'game': 'tag', 'points': 1}]"));
  EXPECT_FALSE(stays_open(item, "'scores': [{'_op': 'UPSERT', 'game': 'go', 'points': 1}]"));
  EXPECT_FALSE(stays_open(item, "'scores': []"));
}

TEST_F(QueuesTest, AnEntityWithSeveralMatchesIsLinkedToTheOneThatAStewardNames) {
  Load({"{'id': 'crm:1', 'phone': '1'}", "{'id': 'crm:2', 'phone': '1', '_op': 'CREATE'}",
        "{'id': 'crm:3', 'phone': '1'}"});
  EXPECT_THAT(Resolve(1, "LINK"), Is("FAILED_PRECONDITION", "2 candidates"));
  EXPECT_EQ(Resolve(1, "LINK", "{}", "ref: 'crm:2'"), "LINKED");
  EXPECT_EQ(Groups(), "crm:1 | crm:2 crm:3");
  const v1::LinkStep step = CALL(Explain, "ref: 'crm:3'")->links(1).steps(0);
  EXPECT_EQ(step.kind(), v1::LINK_KIND_STEWARD);
  EXPECT_EQ(step.actor(), "sam");
}

TEST_F(QueuesTest, NoRuleJoinsAnEntityThatWasCreatedAnywayToAnyThatItMatched) {
  EXPECT_EQ(Load({"{'id': 'erp:A', 'email': 'a@x.com'}", "{'id': 'crm:1', 'phone': '1'}",
                  "{'id': 'erp:B', 'email': 'a@x.com', 'phone': '1'}"}),
            "CREATED CREATED POSSIBLE_DUPLICATE");
  EXPECT_EQ(Resolve(1, "CREATE"), "CREATED");
  EXPECT_EQ(CALL(Rematch, "")->pairs_size(), 0);
  EXPECT_EQ(Groups(), "erp:A | crm:1 | erp:B");
}

TEST_F(QueuesTest, BulkResolvesOneCauseAndCountsWhatRemains) {
  Load({"{'id': 'crm:1', 'nope': 1}", "{'id': 'crm:2', 'nope': 1, 'other': 1}",
        "{'id': 'crm:3', 'other': 1}", "{'id': 'erp:A', 'phone': '1'}",
        "{'id': 'erp:B', 'phone': '1'}"});
  EXPECT_EQ(Bulk("UNKNOWN_FIELD", "REJECT", "} decision {dry_run: true"), "resolved: 3");
  EXPECT_EQ(Bulk("UNKNOWN_FIELD", "RESUBMIT", "remove: 'nope'"), "resolved: 1 remaining: 2");
  EXPECT_EQ(Bulk("UNKNOWN_FIELD", "REJECT"), "resolved: 2");
  EXPECT_EQ(Bulk("POSSIBLE_DUPLICATE", "LINK"), "resolved: 1");
  EXPECT_EQ(Groups(), "erp:A erp:B | crm:1");
  EXPECT_EQ(Summary().quarantined(), 0);
  EXPECT_THAT(CALL(BulkResolveQuarantine, "resolution {action: QUARANTINE_ACTION_REJECT}").status(),
              Is("INVALID_ARGUMENT", "cause"));
}

TEST_F(QueuesTest, OfStewardsWhoResolveOneEntryAtOnceOneSucceeds) {
  Load({"{'id': 'web:1'}"});
  LoadTwins();
  Lines entry(4);
  Lines review(4);
  AtOnce(4, [&](int steward) {
    entry[steward] = Resolve(1, steward % 2 == 0 ? "RESUBMIT" : "REJECT");
    review[steward] = Decide(1, steward % 2 == 0 ? "MERGE" : "KEEP_APART");
  });
  EXPECT_THAT(entry, testing::Contains(Is("NOT_FOUND")).Times(3));
  EXPECT_THAT(review, testing::Contains(Is("NOT_FOUND")).Times(3));
}

TEST_F(QueuesTest, ASourceCanNeedApprovalForEachKindOfWrite) {
  const auto approved = [&](const std::string& entity) {
    const v1::EntityResult result = Put(entity);
    EXPECT_EQ(Outcome(result), "REQUIRES_APPROVAL");
    return Resolve(result.quarantine_entry(), "RESUBMIT");
  };
  EXPECT_EQ(approved("{'id': 'web:1', 'phone': '1'}"), "CREATED");
  EXPECT_EQ(Load({"{'id': 'web:1', 'phone': '1'}"}), "UNCHANGED");
  EXPECT_EQ(approved("{'id': 'web:1', 'name': 'Ann'}"), "UPDATED");
  EXPECT_EQ(approved("{'id': 'web:2', 'phone': '1'}"), "LINKED");
  EXPECT_EQ(approved("{'id': 'web:1', '_op': 'DELETE'}"), "DELETED");
  EXPECT_EQ(Resolve(Put("{'id': 'web:2', 'name': 'Bo'}").quarantine_entry(), "REJECT"), "REJECTED");
  EXPECT_EQ(Json(Get("web:2")), "{'phone': '1'}");
}

TEST_F(QueuesTest, ASourceCanBeBarredFromAField) {
  EXPECT_EQ(Load({"{'id': 'shop:1', 'name': 'A'}", "{'id': 'shop:1', 'name': 'B', 'tax_id': '7'}"}),
            "CREATED REQUIRES_APPROVAL");
  EXPECT_THAT(Quarantine().at(0).problem().message(), StartsWith("tax_id \"7\" may not come from"));
  EXPECT_EQ(Resolve(1, "RESUBMIT", "{}", "remove: 'tax_id'"), "UPDATED");
  EXPECT_EQ(Json(Get("shop:1")), "{'name': 'B'}");
}

TEST_F(QueuesTest, AReviewRuleCreatesARecordAndFilesEachPair) {
  LoadTwins();
  EXPECT_THAT(Put("{'id': 'crm:3', 'born': '1990-01-01'}").notice(), HasSubstr("review"));
  EXPECT_EQ(Reviews(), (Lines{"POSSIBLE_MATCH crm:1 crm:2", "POSSIBLE_MATCH crm:1 crm:3",
                              "POSSIBLE_MATCH crm:2 crm:3"}));
  const std::string token = CALL(ListReviews, "page_size: 2")->next_page_token();
  EXPECT_EQ(CALL(ListReviews, "page_token: '", token, "'")->reviews(0).number(), 3);
  EXPECT_EQ(CALL(GetReview, "number: 1")->comparison().rules(2).comparisons(0).value(),
            "1990-01-01");
  EXPECT_EQ(Decide(1, "MERGE"), "OK");
  EXPECT_EQ(Groups(), "crm:1 crm:2 | crm:3");
  EXPECT_EQ(Reviews(), Lines{"POSSIBLE_MATCH crm:1 crm:3"});
  Load({"{'id': 'crm:3', '_op': 'DELETE'}"});
  EXPECT_EQ(Summary().reviews(), 0);
}

TEST_F(QueuesTest, APairThatIsKeptApartIsNeverFiledOrJoinedAgain) {
  LoadTwins();
  EXPECT_EQ(Decide(1, "KEEP_APART"), "OK");
  Restart();
  Load({"{'id': 'crm:1', 'phone': '1'}", "{'id': 'crm:2', 'phone': '1'}"});
  EXPECT_EQ(CALL(Rematch, "")->pairs_size(), 0);
  EXPECT_THAT(Reviews(), IsEmpty());
  EXPECT_EQ(CALL(CompareRecords, "ref: 'crm:1' other_ref: 'crm:2'")->other().obstacles(0),
            "sam has parted the two");
}

TEST_F(QueuesTest, AnUpdateThatMakesTwoRecordsMatchIsFiledOnceAndMergesNothing) {
  Load({"{'id': 'crm:1', 'phone': '1'}", "{'id': 'crm:2'}", "{'id': 'crm:2', 'phone': '1'}",
        "{'id': 'crm:2', 'email': 'a@x.com'}"});
  EXPECT_EQ(Reviews(), Lines{"NOW_MATCHING crm:1 crm:2"});
  EXPECT_EQ(Decide(1, "DISMISS"), "OK");
  EXPECT_EQ(Groups(), "crm:1 | crm:2");
  EXPECT_THAT(Reviews(), IsEmpty());
}

TEST_F(QueuesTest, AnUpdateThatBreaksMustAgreeIsFiledUntilItIsMended) {
  Load({"{'id': 'crm:1', 'phone': '1', 'tax_id': '1'}", "{'id': 'crm:2', 'phone': '1'}"});
  EXPECT_THAT(Put("{'id': 'crm:2', 'tax_id': '2'}").notice(), HasSubstr("disagree on tax_id"));
  EXPECT_EQ(Reviews(), Lines{"DISAGREEMENT crm:1"});
  EXPECT_THAT(Decide(1, "MERGE"), Is("FAILED_PRECONDITION", "one record"));
  Load({"{'id': 'crm:2', 'tax_id': '1'}"});
  EXPECT_THAT(Reviews(), IsEmpty());
}

TEST_F(QueuesTest, ADisagreementThatAStewardMadeIsNotFiled) {
  Load({"{'id': 'crm:1', 'tax_id': '1'}", "{'id': 'crm:2', 'tax_id': '2'}"});
  EXPECT_EQ(Edit("crm:1", "{'tax_id': '3'}").status(), "OK");
  EXPECT_EQ(Merge("crm:1", "crm:2").status(), "OK");
  EXPECT_EQ(Load({"{'id': 'crm:2', 'phone': '1'}", "{'id': 'crm:3', 'phone': '1', 'tax_id': '2'}"}),
            "UPDATED LINKED");
  EXPECT_THAT(Reviews(), IsEmpty());
}

}  // namespace
}  // namespace ingot
