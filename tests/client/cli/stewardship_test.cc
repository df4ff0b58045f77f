#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/client/cli/program_test.h"

namespace ingot::cli {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr char kCustomerModel[] = R"(domain: customer
sources:
  crm: {}
  erp: {one_per_record: true}
  web: {approve: [create]}
fields:
  name: text
  email: email
  born: date
  tax_id: code
  tier: {type: enum, values: [gold, silver], rank: [erp, crm]}
  address: {group: {street: text, city: text}}
  nicknames: {items: text}
  phones: {items: {kind: text, number: text}, key: [kind]}
  parent: reference
match:
  must_agree: [tax_id]
  rules:
    - exact: [email]
    - exact: [born]
      similar: [{field: name, jaro_winkler: 0.9}]
      then: review
)";

class StewardshipTest : public ProgramTest {
 protected:
  void SetUp() override {
    folder_.Write("model.yaml", kCustomerModel);
    Ok("apply model.yaml");
  }

  void Put(const std::string& words) { Ok("put customer " + words); }
  void Quarantine(const std::string& words) {
    EXPECT_EQ(Ingot("put customer " + words).status, 3) << words;
  }
  std::string Get(const std::string& ref) { return Ok("--json get customer " + ref); }
  std::string Id(const std::string& ref) {
    const std::string json = Get(ref).substr(sizeof(R"({"id":")") - 1);
    return json.substr(0, json.find('"'));
  }
  int64_t Lines(const std::string& words) { return std::ranges::count(Ok(words), '\n'); }

  // Files review 1.
  void PutLookalikes() {
    Put("crm:1 name=Bobby born=1980-02-01");
    EXPECT_THAT(Ingot("put customer crm:2 name=Bob born=1980-02-01").err,
                HasSubstr("`ingot review list customer`"));
  }
};

TEST_F(StewardshipTest, HelpGroupsTheCommandsAndShowsAnExampleOfEach) {
  EXPECT_THAT(Ok("--help"), AllOf(HasSubstr("Decide:\n  edit "), HasSubstr("Queues:\n")));
  for (const std::string name : {"match",
                                 "explain",
                                 "edit",
                                 "merge",
                                 "unmerge",
                                 "unlink",
                                 "end",
                                 "restore",
                                 "rekey",
                                 "rematch",
                                 "referrers",
                                 "hierarchy",
                                 "quarantine",
                                 "quarantine list",
                                 "quarantine show",
                                 "quarantine resubmit",
                                 "quarantine link",
                                 "quarantine create",
                                 "quarantine reject",
                                 "review",
                                 "review list",
                                 "review show",
                                 "review merge",
                                 "review keep-apart",
                                 "review dismiss"}) {
    EXPECT_THAT(Ok(name + " --help"), HasSubstr("Examples:\n  ingot " + name));
  }
}

TEST_F(StewardshipTest, WrongUsageExitsWithTwo) {
  ExpectFailure("quarantine", 2, "a domain or a command is needed");
  ExpectFailure("quarantine shwo customer 1", 2, R"(did you mean "show")");
  ExpectFailure("quarantine list customer --cause bad", 2, "PARSE_FAILURE");
  ExpectFailure("quarantine reject customer", 2, "an entry's number");
  ExpectFailure("quarantine reject customer 1 --cause PARSE_FAILURE", 2, "an entry's number");
  ExpectFailure("quarantine link customer 1 --cause MULTIPLE_MATCHES", 2, "an entry's number");
  ExpectFailure("review merge customer first", 2, "whole number");
  ExpectFailure("edit customer crm:1", 2, "--release");
  ExpectFailure("edit customer crm:1 name+=Ann", 2, "has no items");
  ExpectFailure("edit customer crm:1 id=2", 2, "rekey");
  ExpectFailure("explain customer crm:1 --field nmae", 2, R"(did you mean "name")");
}

TEST_F(StewardshipTest, MatchShowsEachComparisonAndWritesNothing) {
  Put("crm:1 name=Bobby born=1980-02-01 email=bob@example.com");
  EXPECT_THAT(Ok("match customer email=BOB@example.com"),
              HasSubstr("LINKED to record " + Id("crm:1")));
  EXPECT_THAT(Ok("match customer name=Bob born=1980-02-01"),
              HasSubstr("jaro_winkler 0.9067, needs 0.9"));
  EXPECT_THAT(Ok(R"(--json match customer '{"email": "ann@example.com"}')"),
              HasSubstr(R"({"outcome":"CREATED","record":null,"candidates":[]})"));
  EXPECT_EQ(Lines("export customer"), 1);
}

TEST_F(StewardshipTest, ExplainNamesWinnersLosersAndLinks) {
  Put("erp:1 email=a@example.com tier=gold");
  Put("crm:1 email=a@example.com tier=silver");
  EXPECT_THAT(Ok("explain customer crm:1"),
              AllOf(ContainsRegex("silver +crm:1 .*loses to erp:1: rank is erp, crm"),
                    HasSubstr("matched erp:1 on exact email")));
  EXPECT_THAT(Ok("--json explain customer crm:1 --field tier"),
              AllOf(HasSubstr(R"("verdict":"RANK","lost_to":"erp:1")"),
                    Not(HasSubstr(R"("field":"email")"))));
}

TEST_F(StewardshipTest, ExplainSaysWhyTwoRecordsDoNotMatch) {
  Put("crm:1 email=a@example.com tax_id=T1");
  Put("crm:2 email=a@example.com tax_id=T2");
  EXPECT_THAT(Ok("explain customer crm:1 crm:2"),
              AllOf(HasSubstr("does not match"), HasSubstr("must agree on tax_id")));
  EXPECT_THAT(Ok("--json explain customer crm:1 crm:2"), HasSubstr(R"("matches":false)"));
}

TEST_F(StewardshipTest, AnEditStandsUntilItIsReleased) {
  Put("crm:1 name=Jim email=jim@example.com 'nicknames=Jimmy|Jimbo'");
  Ok(R"(edit customer crm:1 name=James email= nicknames+=Jay nicknames-=Jimbo 'phones+={"kind":"home","number":"1"}')");
  Put("crm:1 name=Jamie");
  EXPECT_THAT(Get("crm:1"),
              HasSubstr(R"("name":"James","nicknames":["Jimmy","Jay"],"phones":[{"kind":"home")"));
  EXPECT_THAT(
      Ok("--json edit customer crm:1 --release name --release nicknames:Jay --release phones"),
      HasSubstr(R"("name":"Jamie","nicknames":["Jimmy"]})"));
}

TEST_F(StewardshipTest, MergeAndUnmergeGoIntoTheHistory) {
  Put("crm:1 name=Ann");
  Put("crm:2 name=Anne");
  const std::string other = Id("crm:2");
  EXPECT_THAT(Ok("merge customer crm:1 crm:2 --dry-run"), HasSubstr("nothing is stored"));
  ExpectFailure("merge customer crm:1 crm:2 --expected-version 5", 1, "expected version 5");
  EXPECT_EQ(Id("crm:2"), other);
  Ok("merge customer crm:1 crm:2 --actor pat --reason 'one person'");
  EXPECT_EQ(Id("crm:2"), Id("crm:1"));
  EXPECT_EQ(Lines("--json unmerge customer crm:1"), 2);
  EXPECT_EQ(Id("crm:2"), other);
  EXPECT_THAT(Ok("history customer crm:1"),
              AllOf(HasSubstr("by pat (merge, took in " + other + R"(, reason: "one person"))"),
                    HasSubstr("(unmerge, parted from " + other)));
}

TEST_F(StewardshipTest, UnlinkAndRekeyMoveOneEntity) {
  Put("crm:1 email=a@example.com");
  Put("erp:1 email=a@example.com");
  Ok("unlink customer erp:1");
  const std::string own = Id("erp:1");
  EXPECT_NE(own, Id("crm:1"));
  Ok("rekey customer erp:1 B7");
  EXPECT_EQ(Id("erp:B7"), own);
}

TEST_F(StewardshipTest, EndMindsReferrersAndRestoreReportsAClash) {
  Put("crm:1 name=Acme email=a@example.com");
  Put("crm:2 name=Branch parent=1");
  EXPECT_THAT(Ok("referrers customer crm:1"), ContainsRegex("customer +parent +.*Branch"));
  ExpectFailure("end customer crm:1", 1, "--force");
  EXPECT_THAT(Ok("--json end customer crm:1 --force"), HasSubstr(R"("_state":"ENDED")"));
  Put("crm:3 email=a@example.com");
  const std::string newer = Id("crm:3");
  EXPECT_THAT(Ingot("restore customer crm:1").err, HasSubstr("matches " + newer));
}

TEST_F(StewardshipTest, HierarchyIsATreeWithCyclesMarked) {
  Put("crm:1 name=Top");
  Put("crm:2 name=Left parent=1");
  Put("crm:3 name=Right parent=1");
  Put("crm:1 parent=2");
  EXPECT_THAT(Ok("hierarchy customer crm:1 --down"),
              ContainsRegex("Top\n├─ .*Left\n│  └─ .*Top  \\[cycle\\]\n└─ .*Right\n"));
  EXPECT_EQ(Lines("--json hierarchy customer crm:3 --depth 1"), 2);
}

TEST_F(StewardshipTest, RematchPreviewsUntilToldYes) {
  Put("crm:1 tax_id=T1");
  Put("crm:2 tax_id=T1");
  folder_.Write("model.yaml", std::string(kCustomerModel) + "    - exact: [tax_id]\n");
  Ok("apply model.yaml");
  const Ended preview = Ingot("rematch customer");
  EXPECT_THAT(preview.out, HasSubstr("would make 1 merge"));
  EXPECT_THAT(preview.err, HasSubstr("`ingot rematch customer --yes`"));
  EXPECT_NE(Id("crm:1"), Id("crm:2"));
  EXPECT_THAT(Ok("--json rematch customer --yes"),
              HasSubstr(R"({"applied":true,"records":2,"merges":1)"));
  EXPECT_EQ(Id("crm:1"), Id("crm:2"));
}

TEST_F(StewardshipTest, AnEntryIsFixedAndResubmitted) {
  EXPECT_THAT(Ingot("put customer crm:1 name=Ann born=never tier=tin").err,
              HasSubstr("`ingot quarantine show customer 1`"));
  EXPECT_THAT(Ok("quarantine customer"), ContainsRegex("1 +crm:1 +FIELD_FORMAT_ERROR"));
  EXPECT_THAT(Ok("quarantine show customer 1"), ContainsRegex("born +never"));
  EXPECT_EQ(Ingot("quarantine resubmit customer 1 born=1980-02-01").status, 3);
  EXPECT_THAT(Ok("quarantine resubmit customer 1 --remove tier id=9"), HasSubstr("crm:9 CREATED"));
  EXPECT_THAT(Get("crm:9"), HasSubstr(R"("name":"Ann","born":"1980-02-01"})"));
  EXPECT_EQ(Ingot("quarantine reject customer 1").status, 1);
}

TEST_F(StewardshipTest, AnEntryIsLinkedCreatedOrRejected) {
  Put("erp:1 email=a@example.com");
  for (const std::string id : {"2", "3", "4"}) Quarantine("erp:" + id + " email=a@example.com");
  EXPECT_THAT(Ingot("quarantine show customer 1").err,
              HasSubstr("ingot quarantine link customer 1 "));
  EXPECT_THAT(Ok("quarantine link customer 1 erp:1"), HasSubstr("erp:2 LINKED"));
  EXPECT_THAT(Ok("quarantine create customer 2"), HasSubstr("erp:3 CREATED"));
  EXPECT_THAT(Ok("--json quarantine reject customer 3"), HasSubstr(R"("outcome":"REJECTED")"));
  EXPECT_EQ(Ok("quarantine list customer"), "");
}

TEST_F(StewardshipTest, EntriesAreListedAcrossPagesAndResolvedByCause) {
  std::string rows = "id,name\n";
  for (int id = 0; id < 1200; ++id) rows += std::to_string(id) + ",Ann\n";
  folder_.Write("web.csv", rows);
  ExpectFailure("load customer web.csv --source web", 3, "`ingot quarantine list ");
  Quarantine("crm:1 born=never");
  EXPECT_EQ(Lines("quarantine list customer"), 1202);
  EXPECT_EQ(Lines("--json quarantine list customer --source web --id 7"), 1);
  EXPECT_THAT(Ok("quarantine resubmit customer --cause requires-approval"),
              HasSubstr("Resolved 1,200 entries"));
  EXPECT_EQ(Ingot("quarantine resubmit customer --cause FIELD_FORMAT_ERROR").status, 3);
  EXPECT_EQ(Ok("--json quarantine resubmit customer --cause FIELD_FORMAT_ERROR --field born born="),
            "{\"resolved\":1,\"remaining\":0}\n");
}

TEST_F(StewardshipTest, AReviewIsShownAndMerged) {
  PutLookalikes();
  EXPECT_THAT(Ok("review customer"), AllOf(HasSubstr("(crm:1) Bobby"), HasSubstr("(crm:2) Bob")));
  EXPECT_THAT(Ok("review show customer 1"), HasSubstr("jaro_winkler 0.9067"));
  EXPECT_THAT(Ok("--json review merge customer 1"), HasSubstr(R"("_links":["crm:1","crm:2"])"));
  ExpectFailure("review dismiss customer 1", 1, "already been resolved");
  EXPECT_THAT(Ok("review undo customer 1"), HasSubstr("Reopened review 1"));
  EXPECT_THAT(Ok("review customer"), HasSubstr("(crm:2) Bob"));
}

TEST_F(StewardshipTest, OnlyKeepingApartIsForGood) {
  PutLookalikes();
  Ok("review dismiss customer 1");
  Ok("rematch customer --yes");
  EXPECT_THAT(Ok("--json review list customer"),
              HasSubstr(R"({"review":2,"kind":"POSSIBLE_MATCH")"));
  Ok("review keep-apart customer 2");
  Ok("rematch customer --yes");
  EXPECT_EQ(Ok("review list customer"), "");
}

TEST_F(StewardshipTest, NoControlCharacterIsPrintedRaw) {
  Put("'crm:1\x1b' 'name=Bobby\x1b' born=1980-02-01");
  Put("crm:2 'name=Bobby\x1b' born=1980-02-01 'parent=1\x1b'");
  Quarantine("'crm:3\x1b' 'born=\x1b[2J'");
  for (const std::string words :
       {"match customer 'name=Bobby\x1b' born=1980-02-01", "explain customer crm:2",
        "explain customer crm:2 'crm:1\x1b'", "hierarchy customer crm:2", "review customer",
        "referrers customer 'crm:1\x1b'", "review show customer 1", "quarantine customer",
        "quarantine show customer 1", "end customer crm:2 --reason '\x1b'",
        "history customer crm:2"}) {
    EXPECT_THAT(Ok(words), AllOf(HasSubstr("\\u001b"), Not(HasSubstr("\x1b")))) << words;
  }
}

}  // namespace
}  // namespace ingot::cli
