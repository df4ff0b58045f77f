// Taking back the decision on a review.
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class UndoTest : public HubTest {
 protected:
  // Review 1 is of crm:1 and crm:2, and review 2 of crm:2 and crm:3.
  UndoTest() {
    Apply(R"(
      domain: person
      sources: [crm]
      fields: {name: text, email: email, born: date, phone: code}
      match:
        rules: [{exact: [email]}, {exact: [born], then: review}, {exact: [phone], then: review}])");
    Load({"{'id': 'crm:1', 'born': '1990-01-01', 'email': 'a@example.com'}",
          "{'id': 'crm:2', 'born': '1990-01-01', 'phone': '7'}", "{'id': 'crm:3', 'phone': '7'}"});
  }

  std::string Decide(int64_t review, const std::string& action,
                     const std::string& decision = "") const {
    return CALL(ResolveReview, "number: ", review, " action: REVIEW_ACTION_", action,
                " decision {actor: 'sam' ", decision, "}")
        .status();
  }
  std::string Undo(int64_t review, const std::string& decision = "") const {
    return CALL(UndoReview, "number: ", review, " decision {", decision, "}").status();
  }
  bool AreParted(const std::string& ref, const std::string& other) const {
    return CALL(CompareRecords, "ref: '", ref, "' other_ref: '", other, "'")
               ->other()
               .obstacles_size() > 0;
  }
};

TEST_F(UndoTest, EachActionIsTakenBackWholeAfterARestart) {
  const Lines reviews = Reviews();
  ASSERT_EQ(reviews.size(), 2);
  const std::string id = IdOf("crm:2");
  for (const std::string action : {"MERGE", "KEEP_APART", "DISMISS"}) {
    SCOPED_TRACE(action);
    ASSERT_EQ(Decide(1, action), "OK");
    EXPECT_EQ(Undo(1, "dry_run: true"), "OK");
    EXPECT_THAT(CALL(GetReview, "number: 1").status(), Is("NOT_FOUND", " by sam at "));
    Restart();
    ASSERT_EQ(Undo(1), "OK");
    Restart();
    EXPECT_EQ(Groups(), "crm:1 | crm:2 | crm:3");
    EXPECT_EQ(IdOf("crm:2"), id);
    EXPECT_EQ(Reviews(), reviews);
    EXPECT_EQ(Summary().reviews(), 2);
    EXPECT_FALSE(AreParted("crm:1", "crm:2"));
    EXPECT_THAT(Undo(1), Is("NOT_FOUND", "no decision to undo"));
  }
}

TEST_F(UndoTest, AnEntityThatJoinedSinceStays) {
  ASSERT_EQ(Decide(1, "MERGE"), "OK");
  Load({"{'id': 'crm:4', 'email': 'a@example.com'}"});
  EXPECT_THAT(Undo(1, "expected_version: 2"), Is("ABORTED"));
  ASSERT_EQ(Undo(1), "OK");
  EXPECT_EQ(Groups(), "crm:1 crm:4 | crm:2 | crm:3");
}

TEST_F(UndoTest, ALaterMergeMustBeUndoneFirst) {
  const Lines reviews = Reviews();
  ASSERT_EQ(Decide(1, "MERGE"), "OK");
  ASSERT_EQ(Decide(3, "MERGE"), "OK");  // What the survivor inherited of review 2.
  EXPECT_THAT(Undo(1), Is("FAILED_PRECONDITION", "latest merge"));
  EXPECT_EQ(Undo(3), "OK");
  EXPECT_EQ(Undo(1), "OK");
  EXPECT_EQ(Reviews(), reviews);
}

TEST_F(UndoTest, ALaterDecisionStands) {
  ASSERT_EQ(Decide(1, "KEEP_APART"), "OK");
  ASSERT_EQ(Merge("crm:1", "crm:2").status(), "OK");
  ASSERT_EQ(CALL(Unmerge, "ref: 'crm:1'").status(), "OK");
  EXPECT_THAT(Undo(1), Is("FAILED_PRECONDITION"));
  EXPECT_TRUE(AreParted("crm:1", "crm:2"));
}

TEST_F(UndoTest, ARefusalLeavesTheParting) {
  ASSERT_EQ(Decide(1, "KEEP_APART"), "OK");
  ASSERT_EQ(CALL(EndRecord, "ref: 'crm:2'").status(), "OK");
  EXPECT_THAT(Undo(1), Is("FAILED_PRECONDITION", "settled"));
  ASSERT_EQ(CALL(RestoreRecord, "ref: 'crm:2'").status(), "OK");
  EXPECT_TRUE(AreParted("crm:1", "crm:2"));
}

TEST_F(UndoTest, BothRecordsOfAPairCanBeHeldToTheirVersions) {
  Load({"{'id': 'crm:2', 'name': 'Bo'}"});
  EXPECT_THAT(Decide(1, "MERGE", "expected_other_version: 1"), Is("ABORTED"));
  EXPECT_THAT(Merge("crm:1", "crm:2", "decision {expected_other_version: 1}").status(),
              Is("ABORTED"));
  EXPECT_EQ(Decide(1, "MERGE", "expected_version: 1 expected_other_version: 2"), "OK");
}

}  // namespace
}  // namespace ingot
