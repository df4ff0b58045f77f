// Changing a model that has data in it.
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

using ::testing::ElementsAre;

class ModelsTest : public HubTest {
 protected:
  static std::string With(const std::string& fields, const std::string& more = "") {
    return "{domain: thing, sources: [crm, erp], fields: {" + fields + "}, " + more + "}";
  }
};

TEST_F(ModelsTest, ApplyShowsTheDifferenceAndKeepsEachVersion) {
  EXPECT_TRUE(Apply(With("a: text"), "dry_run: true").created());
  EXPECT_THAT(CALL(GetModel, "").status(), Is("NOT_FOUND", "apply a model first"));
  EXPECT_TRUE(Apply(With("a: text")).created());
  EXPECT_THAT(Apply(With("a: text")).differences(), IsEmpty());
  EXPECT_THAT(Apply(With("a: text, b: date")).differences(), ElementsAre("add field b (date)"));
  Restart();
  EXPECT_EQ(Model().version(), 2);
  EXPECT_EQ(CALL(GetModel, "version: 1")->model().fields_size(), 1);
  EXPECT_THAT(CALL(GetModel, "version: 3").status(), Is("NOT_FOUND"));
}

TEST_F(ModelsTest, ARenameKeepsValuesAndMatchingAndCanBeAppliedTwice) {
  Apply(With("a: text, g: {items: {k: text}, key: [k]}", "match: {rules: [{exact: [a]}]}"));
  Load({"{'id': 'crm:1', 'a': 'x', 'g': [{'k': '1'}, {'k': '2'}]}",
        "{'id': 'crm:1', 'g': [{'k': '1'}]}"});
  const std::string renamed = With(
      "b: {type: text, renamed_from: a}, "
      "h: {items: {j: {type: text, renamed_from: k}}, key: [j], renamed_from: g}",
      "match: {rules: [{exact: [b]}]}");
  EXPECT_EQ(Apply(renamed).records_changed(), 0);
  EXPECT_THAT(Apply(renamed).differences(), IsEmpty());
  EXPECT_EQ(Json(Get("crm:1")), "{'b': 'x', 'h': [{'j': '1'}]}");
  EXPECT_EQ(Get("crm:1", "ended: true").ended(0).field(), "h");
  EXPECT_EQ(Load({"{'id': 'erp:1', 'b': 'x'}"}), "LINKED");
}

TEST_F(ModelsTest, AFieldCanBeRenamedToTheNameThatAnotherGivesUp) {
  Apply(With("a: text, b: text"));
  Load({"{'id': 'crm:1', 'a': '1', 'b': '2'}"});
  const std::string chain =
      With("b: {type: text, renamed_from: a}, c: {type: text, renamed_from: b}");
  Apply(chain);
  EXPECT_THAT(Apply(chain).differences(), IsEmpty());
  EXPECT_EQ(Json(Get("crm:1")), "{'b': '1', 'c': '2'}");
  EXPECT_THAT(
      TryApply(With("b: {type: text, renamed_from: c}, c: {type: text, renamed_from: b}")).status(),
      Is("INVALID_ARGUMENT", "swaps"));
}

TEST_F(ModelsTest, WritesInQuarantineFollowARename) {
  Apply(With("a: text, parent: reference, g: {group: {m: text}}"));
  Load({"{'id': 'crm:2', 'a': 'x', 'g': {'m': 'y'}, 'parent': '1'}"});
  Apply(
      With("b: {type: text, renamed_from: a}, parent: reference, "
           "g: {group: {n: {type: text, renamed_from: m}}}"));
  EXPECT_TRUE(Quarantine().at(0).entity().fields().contains("b"));
  Load({"{'id': 'crm:1'}"});
  EXPECT_EQ(Field("crm:2", "b"), "'x'");
  EXPECT_EQ(Field("crm:2", "g"), "{'n': 'y'}");
}

TEST_F(ModelsTest, ADropThatHidesStoredValuesNeedsLeave) {
  Apply(With("a: text, b: text, unused: text"));
  Load({"{'id': 'crm:1', 'a': '1', 'b': '2'}", "{'id': 'crm:2', 'b': '3'}",
        "{'id': 'crm:2', '_op': 'DELETE'}"});
  EXPECT_THAT(Apply(With("a: text, b: text")).differences(), ElementsAre("drop field unused"));
  EXPECT_THAT(TryApply(With("a: text")).status(), Is("FAILED_PRECONDITION", "b \"2\" of crm:1"));
  EXPECT_EQ(Apply(With("a: text"), "allow_drop: true actor: 'sam'").records_changed(), 2);
  EXPECT_EQ(LastChange("crm:1"), "UPDATED apply sam model version 3");
  EXPECT_EQ(History("crm:1").back().fields(0).field(), "b");
  EXPECT_EQ(Json(Get("crm:1", "version: 1")), "{'a': '1', 'b': '2'}");
  Apply(With("a: text, b: text"));
  EXPECT_EQ(Json(Get("crm:1")), "{'a': '1'}");
  EXPECT_EQ(Json(Get("crm:2")), "{}");
}

TEST_F(ModelsTest, ANewTypeConvertsStoredValuesOrIsRefused) {
  Apply(With("a: text, list: {items: text}"));
  Load({"{'id': 'crm:1', 'a': '007', 'list': ['1', '01']}", "{'id': 'crm:2', 'a': 'x'}"});
  const auto refusal = [&](const std::string& fields) { return TryApply(With(fields)).status(); };
  EXPECT_THAT(refusal("a: integer, list: {items: text}"), Is("FAILED_PRECONDITION", "crm:2"));
  EXPECT_THAT(refusal("a: text, list: {items: integer}"), Is("FAILED_PRECONDITION", "two items"));
  EXPECT_THAT(refusal("a: text, list: text"), Is("FAILED_PRECONDITION", "shape"));
  EXPECT_THAT(refusal("a: reference, list: {items: text}"), Is("FAILED_PRECONDITION", "target"));
  EXPECT_EQ(Model().version(), 1);

  Load({"{'id': 'crm:2', 'a': null}", "{'id': 'crm:1', 'list': ['01']}"});
  EXPECT_EQ(Apply(With("a: integer, list: {items: integer}")).records_changed(), 1);
  EXPECT_EQ(Json(Get("crm:1")), "{'a': 7, 'list': [1]}");
  EXPECT_EQ(History("crm:1").back().fields(0).before().text(), "007");
  EXPECT_EQ(Load({"{'id': 'crm:1', 'a': 7, 'list': [1]}"}), "UNCHANGED");
}

TEST_F(ModelsTest, AnEndDatedRecordsUnfitValueCanBeDropped) {
  Apply(With("a: text, b: text"));
  Load({"{'id': 'crm:1', 'a': 'x', 'b': 'y'}", "{'id': 'crm:1', '_op': 'DELETE'}"});
  EXPECT_THAT(TryApply(With("a: integer, b: text")).status(),
              Is("FAILED_PRECONDITION", "--allow-drop"));
  Apply(With("a: integer, b: text"), "allow_drop: true");
  EXPECT_EQ(Json(Get("crm:1")), "{'b': 'y'}");
}

TEST_F(ModelsTest, NewRulesIgnoredValuesAndRegionsReindexWhatIsStored) {
  const std::string rule = "match: {rules: [{exact: [p]}]}";
  const auto outcome = [&] {
    return Load({"{'id': 'erp:1', 'p': '+12025550100'}"}, "dry_run: true");
  };
  Apply(With("p: phone"));
  Load({"{'id': 'crm:1', 'p': '202-555-0100'}"});
  Apply(With("p: phone", rule));
  EXPECT_EQ(outcome(), "CREATED");
  Apply(With("p: phone", rule + ", region: US"));
  Restart();
  EXPECT_EQ(outcome(), "LINKED");
  Apply(With("p: {type: phone, ignore: [(202) 555 0100]}", rule + ", region: US"));
  EXPECT_EQ(outcome(), "CREATED");
}

TEST_F(ModelsTest, NewSurvivorshipIsCountedByADryRunAndThenApplied) {
  const std::string rule = "match: {rules: [{exact: [k]}]}";
  Apply(With("k: code, a: text", rule));
  Load({"{'id': 'crm:1', 'k': '1', 'a': 'old'}", "{'id': 'erp:1', 'k': '1', 'a': 'new'}",
        "{'id': 'erp:2', 'a': 'alone'}"});
  const std::string ranked = With("k: code, a: {type: text, rank: [crm]}", rule);
  EXPECT_EQ(Apply(ranked, "dry_run: true").records_changed(), 1);
  EXPECT_EQ(Field("crm:1", "a"), "'new'");
  EXPECT_EQ(Apply(ranked).records_changed(), 1);
  EXPECT_EQ(Field("crm:1", "a"), "'old'");
  EXPECT_EQ(Get("erp:2").version(), 1);
}

TEST_F(ModelsTest, GainedFieldsOutliveAnApplyThatLeavesThemOut) {
  Apply(With("a: text", "open: true"));
  Load({"{'id': 'crm:1', 'size': '07'}"});
  EXPECT_THAT(Apply(With("a: text", "open: true")).differences(), IsEmpty());
  Apply(With("a: text, b: text"));
  EXPECT_EQ(Field("crm:1", "size"), "'07'");
  Apply(With("a: text, size: integer"));
  EXPECT_EQ(Field("crm:1", "size"), "7");
}

TEST_F(ModelsTest, ACrashAtAnyCommitLeavesTheOldModelOrFinishesTheNew) {
  constexpr int kRecords = 2100;  // More than one commit holds.
  const std::array<std::string, 2> models = {
      With("k: code, a: text", "match: {rules: [{exact: [k]}]}"),
      With("k: code, a: {type: text, rank: [crm]}",
           "match: {rules: [{exact: [k]}, {exact: [a]}]}")};
  Apply(models[0]);
  for (int first = 0; first < kRecords; first += 700) {
    Lines entities;
    for (int i = first; i < first + 700; ++i) {
      entities.push_back(absl::StrFormat("{'id': 'crm:%d', 'k': 'k%d', 'a': 'c%d'}", i, i, i));
      entities.push_back(absl::StrFormat("{'id': 'erp:%d', 'k': 'k%d', 'a': 'e%d'}", i, i, i));
    }
    Load(entities);
  }

  int64_t applied = 0;
  int crashes = 0;
  for (;; ++crashes) {
    SCOPED_TRACE(crashes);
    FailCommitsAfter(crashes / 2, /*reaches_disk=*/crashes % 2 == 1);
    if (TryApply(models[(applied + 1) % 2]).status() == "OK") break;
    EXPECT_EQ(Model().version(), applied + 1);
    Restart();
    applied += crashes == 0 ? 0 : 1;  // Only a lost intent leaves the old model.
    ASSERT_EQ(Model().version(), applied + 1);
    const bool ranked = applied % 2 == 1;
    const auto follows = [&](const v1::Record& record) {
      return record.fields().at("a").text()[0] == (ranked ? 'c' : 'e') &&
             record.version() == applied + 2;
    };
    EXPECT_EQ(absl::c_count_if(Export(), follows), kRecords);
    EXPECT_EQ(
        Load({"{'id': 'erp:x', 'a': 'c0'}", "{'id': 'erp:y', 'a': 'c2099'}"}, "dry_run: true"),
        ranked ? "LINKED LINKED" : "CREATED CREATED");
  }
  EXPECT_GE(crashes, 6);
}

}  // namespace
}  // namespace ingot
