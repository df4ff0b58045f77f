// Which entity wins a field, why, and how stewards overrule it.
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class SurvivorshipTest : public HubTest {
 protected:
  void Declare(const std::string& settings) {
    Apply(absl::StrCat("{domain: d", domains_, ", sources: [a, b, c, d], fields: {key: code, f: {",
                       settings, "}}, match: {rules: [{exact: [key]}]}}"));
  }

  // A new domain with one record, whose field `f` sources a, b, c… state in this order.
  void Given(const std::string& settings, const Lines& values) {
    ++domains_;
    Declare(settings);
    char source = 'a';
    for (const std::string& value : values) {
      Load({absl::StrFormat("{'id': '%c:1', 'key': 'k', 'f': %s}", source++, value)});
    }
  }

  std::string Shown() const { return Field("a:1", "f"); }

  std::string Winner(const std::string& settings, const Lines& values) {
    Given(settings, values);
    return Shown();
  }

  // Each claim on `f`, as "[key] entity VERDICT [winner]".
  Lines Claims() const {
    Lines lines;
    const v1::ExplainResponse response = *CALL(Explain, "ref: 'a:1' fields: 'f'");
    for (const v1::FieldExplanation& field : response.fields()) {
      for (const v1::Claim& claim : field.claims()) {
        lines.emplace_back(absl::StripAsciiWhitespace(
            absl::StrCat(field.key(), " ", claim.entity(), " ",
                         v1::Verdict_Name(claim.verdict()).substr(8), " ", claim.lost_to())));
      }
    }
    return lines;
  }

  std::string Set(const std::string& value) const {
    EXPECT_EQ(Edit("a:1", "{'f': " + value + "}").status(), "OK");
    return Shown();
  }
  std::string Release(const std::string& what = "field: 'f'") const {
    EXPECT_EQ(Edit("a:1", "{}", "release {" + what + "}").status(), "OK");
    return Shown();
  }

 private:
  int domains_ = 0;
};

TEST_F(SurvivorshipTest, StrategiesForSingleValues) {
  const Lines names = {"'Jo'", "'Joanna'", "'Jo'", "'Émilé'"};
  EXPECT_EQ(Winner("type: text", names), "'Émilé'");
  EXPECT_EQ(Winner("type: text, survive: oldest", {"'Al'", "'Bo'", "'Bo'"}), "'Al'");
  EXPECT_EQ(Winner("type: text, survive: frequent", names), "'Jo'");
  EXPECT_EQ(Winner("type: text, survive: longest", names), "'Joanna'");
  EXPECT_EQ(Winner("type: text, survive: longest", {"'Al'", "'Bo'"}), "'Bo'");
  EXPECT_EQ(Winner("type: integer, survive: max", {"9", "10", "-20"}), "10");
  EXPECT_EQ(Winner("type: decimal, survive: min", {"'-1.5'", "'-10'", "'0.1'"}), "'-10'");
  EXPECT_EQ(Winner("type: enum, values: [low, high], survive: max", {"'HIGH'", "'low'"}), "'high'");
}

TEST_F(SurvivorshipTest, RankComesBeforeTheStrategyAndAfterPlaceholders) {
  EXPECT_EQ(Winner("type: integer, survive: max, rank: [b]", {"3", "1", "2"}), "1");
  EXPECT_EQ(Winner("type: integer, survive: max, rank: [b]", {"3", "null", "2"}), "3");
  EXPECT_EQ(Winner("type: text, rank: [b]", {"'Al'", "'N/A'"}), "'Al'");
  EXPECT_EQ(Winner("type: text", {"'n/a'"}), "'n/a'");
}

TEST_F(SurvivorshipTest, StrategiesTakeAGroupWhole) {
  const std::string group = "group: {x: text, y: text}";
  const Lines values = {"{'x': 'a'}", "{'x': 'b', 'y': 'c'}", "{'x': 'a'}", "{'y': 'long'}"};
  EXPECT_EQ(Winner(group, values), "{'y': 'long'}");
  EXPECT_EQ(Winner(group + ", survive: oldest", values), "{'x': 'a'}");
  EXPECT_EQ(Winner(group + ", survive: frequent", values), "{'x': 'a'}");
  EXPECT_EQ(Winner(group + ", survive: longest", values), "{'y': 'long'}");
  EXPECT_EQ(Winner(group + ", survive: fullest", values), "{'x': 'b', 'y': 'c'}");
  EXPECT_EQ(Winner(group + ", rank: [b]", values), "{'x': 'b', 'y': 'c'}");
}

TEST_F(SurvivorshipTest, StrategiesForCollections) {
  const Lines lists = {"['x']", "['z', 'y']", "['x']", "['w']"};
  EXPECT_EQ(Winner("items: text", lists), "['w']");
  EXPECT_EQ(Winner("items: text, survive: oldest", lists), "['x']");
  EXPECT_EQ(Winner("items: text, survive: frequent", lists), "['x']");
  EXPECT_EQ(Winner("items: text, survive: longest", lists), "['z', 'y']");
  EXPECT_EQ(Winner("items: text, survive: union", lists), "['x', 'z', 'y', 'w']");
  EXPECT_EQ(Winner("items: text, rank: [b, a]", lists), "['z', 'y']");
  EXPECT_EQ(Winner("items: text, rank: [b, a]", {"['x']", "[]", "['w']"}), "['x']");
  EXPECT_EQ(Winner("items: {k: text, v: text}, key: [k], survive: fullest",
                   {"[{'k': '1', 'v': '2'}]", "[{'k': '3'}]"}),
            "[{'k': '1', 'v': '2'}]");
}

TEST_F(SurvivorshipTest, ExplainGivesTheWinnerAndWhyEachOtherLost) {
  Given("type: text, survive: longest", {"'Al'", "'Anna'", "'null'", "'Anne'"});
  EXPECT_EQ(Claims(),
            (Lines{"d:1 WINS", "a:1 STRATEGY d:1", "b:1 RECENCY d:1", "c:1 PLACEHOLDER d:1"}));
  Given("group: {x: text}, rank: [a]", {"{'x': '1'}", "{'x': '2'}"});
  EXPECT_EQ(Claims(), (Lines{"a:1 WINS", "b:1 RANK a:1"}));
  Given("items: text", {"['x']", "['y', 'z']", "{'op': 'DELETE', 'items': ['y']}"});
  EXPECT_EQ(Claims(), (Lines{"z b:1 WINS", "x a:1 REPLACED b:1", "y b:1 DELETED c:1"}));
  Given("items: text, rank: [a]", {"['x']", "['y']"});
  EXPECT_EQ(Claims(), (Lines{"x a:1 WINS", "y b:1 RANK a:1"}));
  EXPECT_THAT(CALL(Explain, "ref: 'a:1' fields: 'g'").status(), Is("INVALID_ARGUMENT"));
}

TEST_F(SurvivorshipTest, ExplainGivesTheRuleOrThePersonBehindEachLink) {
  Given("type: text", {"'Al'", "'Al'"});
  const std::string merged = Put("{'id': 'c:1'}").record();
  EXPECT_EQ(Merge("a:1", "c:1", "decision {actor: 'sam' reason: 'rang up'}").status(), "OK");
  const auto links = CALL(Explain, "ref: 'a:1'")->links();
  ASSERT_EQ(links.size(), 3);
  EXPECT_EQ(links[0].steps(0).kind(), v1::LINK_KIND_FIRST);
  EXPECT_EQ(links[1].steps(0).rule(), "exact key");
  EXPECT_EQ(links[1].steps(0).other(), "a:1");
  ASSERT_EQ(links[2].steps_size(), 2);
  EXPECT_EQ(links[2].steps(1).other(), merged);
  EXPECT_EQ(links[2].steps(1).actor(), "sam");
  EXPECT_EQ(links[2].steps(1).reason(), "rang up");
}

TEST_F(SurvivorshipTest, AnEditOutranksTheSourcesUntilItIsReleased) {
  Given("type: text, rank: [a]", {"'Al'"});
  EXPECT_EQ(Set("'Alan'"), "'Alan'");
  EXPECT_EQ(LastChange("a:1"), "UPDATED edit steward");
  EXPECT_EQ(Load({"{'id': 'a:1', 'f': 'Alf'}"}), "UPDATED");
  Restart();
  EXPECT_EQ(Claims(), (Lines{"steward WINS", "a:1 STEWARD steward"}));
  EXPECT_EQ(Groups(), "a:1");
  EXPECT_EQ(Set("null"), "none");
  EXPECT_EQ(Claims(), (Lines{"steward WINS", "a:1 STEWARD steward"}));
  EXPECT_EQ(Release(), "'Alf'");
  EXPECT_THAT(Edit("a:1", "{}", "release {field: 'f'}").status(), Is("FAILED_PRECONDITION"));
}

TEST_F(SurvivorshipTest, AnEditOfOneMemberLeavesTheRestOfTheGroupToTheSources) {
  Given("group: {x: text, y: text}", {"{'x': '1', 'y': '2'}"});
  EXPECT_EQ(Set("{'y': '9'}"), "{'x': '1', 'y': '9'}");
  Load({"{'id': 'a:1', 'f': {'x': '3', 'y': '4'}}"});
  EXPECT_EQ(Shown(), "{'x': '3', 'y': '9'}");
  EXPECT_EQ(Release("field: 'f.y'"), "{'x': '3', 'y': '4'}");
}

TEST_F(SurvivorshipTest, ItemsAreEditedAndReleasedOneByOneOrAllAtOnce) {
  Given("items: {k: integer, v: text}, key: [k]", {"[{'k': 1, 'v': 'a'}, {'k': 2, 'v': 'b'}]"});
  EXPECT_EQ(Set("[{'k': 1, '_op': 'DELETE'}, {'k': 2, 'v': 'B', '_op': 'UPSERT'}]"),
            "[{'k': 2, 'v': 'B'}]");
  Load({"{'id': 'a:1', 'f': [{'k': 1, 'v': 'c'}, {'k': 3}]}"});
  EXPECT_EQ(Shown(), "[{'k': 3}, {'k': 2, 'v': 'B'}]");
  EXPECT_EQ(Release("field: 'f' key: '01'"), "[{'k': 1, 'v': 'c'}, {'k': 3}, {'k': 2, 'v': 'B'}]");
  EXPECT_EQ(Set("[{'k': 4}]"), "[{'k': 4}]");
  EXPECT_EQ(Set("null"), "none");
  EXPECT_EQ(Release(), "[{'k': 1, 'v': 'c'}, {'k': 3}]");
}

TEST_F(SurvivorshipTest, AnEditedValueMatchesUntilItIsReleased) {
  Given("type: text", {"'Al'"});
  EXPECT_EQ(Edit("a:1", "{'key': 'new'}").status(), "OK");
  EXPECT_EQ(Load({"{'id': 'b:1', 'key': 'new'}"}, "dry_run: true"), "LINKED");
  Release("field: 'key'");
  EXPECT_EQ(Load({"{'id': 'b:1', 'key': 'new'}"}), "CREATED");
}

TEST_F(SurvivorshipTest, AnEditThatDoesNotFitOrIsADryRunChangesNothing) {
  Given("type: integer, required: true", {"1"});
  EXPECT_THAT(Edit("a:1", "{'f': 'x'}").status(), Is("INVALID_ARGUMENT", "whole number"));
  EXPECT_THAT(Edit("a:1", "{'f': null}").status(), Is("FAILED_PRECONDITION", "required"));
  EXPECT_THAT(Edit("a:1", "{}").status(), Is("INVALID_ARGUMENT"));
  EXPECT_THAT(Edit("a:1", "{'f': 2}", "decision {expected_version: 2}").status(), Is("ABORTED"));
  EXPECT_EQ(Json(Edit("a:1", "{'f': 2}", "decision {dry_run: true}")->record()),
            "{'f': 2, 'key': 'k'}");
  EXPECT_EQ(Get("a:1").version(), 1);
}

}  // namespace
}  // namespace ingot
