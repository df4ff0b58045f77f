#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "tests/client/cli/program_test.h"

namespace ingot::cli {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr char kModel[] = R"(domain: person
sources: [crm, erp]
fields:
  name: text
  email: email
  score: integer
  limit: decimal
  seen: timestamp
  address: {group: {street: text, city: text}}
  nicknames: {items: text}
  phones: {items: {kind: text, number: text}, key: [kind]}
match:
  rules:
    - exact: [email]
)";

constexpr char kAnn[] = "{\"_source\":\"crm\",\"id\":1,\"name\":\"Ann\"}\n";

int64_t CountLines(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

class CommandsTest : public ProgramTest {
 protected:
  void SetUp() override {
    folder_.Write("model.yaml", kModel);
    ASSERT_THAT(Ok("apply model.yaml"), HasSubstr("Created domain person"));
  }

  // Returns the option that reaches the new server.
  std::string Serve() {
    server_.emplace(folder_, "serve", "serve --log-level error --listen 127.0.0.1:0 --http off");
    const std::string said = AwaitLine(folder_, "serve.err");
    EXPECT_THAT(said, ContainsRegex("^Serving gRPC on 127.0.0.1:[0-9]+, data in ingot-data"));
    const size_t start = said.find("127.");
    return "--server " + said.substr(start, said.find(',') - start);
  }

  // A record's JSON from its first field on.
  std::string Fields(const std::string& words) {
    const std::string json = Ok("--json get " + words);
    return json.substr(json.find("],") + 2);
  }

  std::optional<Process> server_;
};

TEST_F(CommandsTest, HelpShowsAnExampleOfEachCommand) {
  for (const std::string name :
       {"serve", "apply", "load", "put", "get", "export", "history", "domains"}) {
    EXPECT_THAT(Ok("--help"), HasSubstr("\n  " + name + " "));
    EXPECT_THAT(Ok(name + " --help"), HasSubstr("Examples:\n  ingot " + name));
  }
  EXPECT_THAT(Ok("--version"), ContainsRegex("^ingot [0-9]"));
}

TEST_F(CommandsTest, WrongUsageExitsWithTwo) {
  ExpectFailure("", 2, "a command is needed");
  ExpectFailure("lod person a.csv", 2, R"(did you mean "load")");
  ExpectFailure("get person", 2, "REF");
  ExpectFailure("get person crm:1 --endd", 2, R"(did you mean "--ended")");
  ExpectFailure("get person crm:1 --version x", 2, "whole number");
  ExpectFailure("get person crm:\xFF", 2, "UTF-8");
  ExpectFailure("load person a.csv --mode upsert", 2, "insert-only");
  ExpectFailure("load person a.csv --time monday", 2, "--time");
  ExpectFailure("put person crm:1 nmae=Ann", 2, R"(did you mean "name")");
  ExpectFailure("put person crm:1 name=Ann name=Bob", 2, "twice");
  ExpectFailure("--data a domains --server 127.0.0.1:7744", 2, "not both");
}

TEST_F(CommandsTest, FailuresExitWithOne) {
  folder_.Write("a.jsonl", kAnn);
  ExpectFailure("get person crm:404", 1, "crm:404");
  ExpectFailure("export nobody", 1, "nobody");
  ExpectFailure("load person a.jsonl missing.csv", 1, "missing.csv");
  ExpectFailure("load person a.jsonl --source crn", 1, "crm, erp");
  EXPECT_EQ(Ok("export person"), "");
  ExpectFailure("load person a.jsonl --results /dev/full", 1, "No space left");
  ExpectFailure("export person >/dev/full", 1, "No space left");
}

TEST_F(CommandsTest, TheModelThatDomainsPrintsAppliesUnchanged) {
  EXPECT_EQ(Ok("domains person"), kModel);
  EXPECT_THAT(Ok("apply -", Ok("domains person")), HasSubstr("already has this model"));
  folder_.Write("open.yaml", std::string(kModel) + "open: true\n");
  EXPECT_THAT(Ok("apply open.yaml --dry-run"), AllOf(HasSubstr("Would move"), HasSubstr("open")));
  EXPECT_THAT(Ok("domains --json"), HasSubstr(R"({"domain":"person","version":1,"records":0,)"));
}

TEST_F(CommandsTest, PutGetAndHistoryTellARecordsStory) {
  EXPECT_THAT(Ok("put person crm:1 score=5 name=Ann address.city=Leeds 'nicknames=A|B' limit=1.50 "
                 "seen=2024-01-01T00:30:00+01:00"),
              HasSubstr("crm:1 CREATED"));
  EXPECT_EQ(Fields("person crm:1"),
            R"("name":"Ann","score":5,"limit":"1.50","seen":"2023-12-31T23:30:00Z",)"
            R"("address":{"city":"Leeds"},"nicknames":["A","B"]})"
            "\n");
  Ok(R"(put person crm:1 '{"name": "Anne", "nicknames": {"op": "DELETE", "items": ["A"]}}')");
  Ok("put person crm:1 score=");
  EXPECT_THAT(Fields("person crm:1 --ended"),
              AllOf(Not(HasSubstr("score")), HasSubstr(R"("_ended":{"nicknames":[{"item":"A",)")));
  EXPECT_THAT(Ok("get person crm:1 --version 1"), ContainsRegex("name +Ann\n"));
  Ok("put person crm:1 --delete");
  const std::string history = Ok("history person crm:1");
  EXPECT_EQ(CountLines(history), 4);
  EXPECT_THAT(history, HasSubstr("updated by crm:1: name Ann → Anne; nicknames - A\n"));
  EXPECT_THAT(Ok("history person crm:1 --json"),
              HasSubstr(R"({"field":"score","before":5,"after":null})"));
}

TEST_F(CommandsTest, PutReportsConflictsAndQuarantine) {
  const std::string first = Ok("put person crm:1 name=Ann --expected-version 0 --request-id r1");
  EXPECT_EQ(Ok("put person crm:1 name=Ann --expected-version 0 --request-id r1"), first);
  EXPECT_EQ(Ingot("put person crm:1 name=Bob --expected-version 7").status, 1);
  EXPECT_EQ(Ingot("put person crm:1 score=many").status, 3);
  EXPECT_THAT(Ok("put person crm:1 name=Cy --dry-run"), HasSubstr("would be UPDATED"));
  EXPECT_EQ(Fields("person crm:1"), "\"name\":\"Ann\"}\n");
}

TEST_F(CommandsTest, LoadSumsUpAndNamesTheLinesAtFault) {
  const Ended ended = Ingot("load person - --source crm --results r.jsonl",
                            "id,email,score\n1,a@example.com,1\n2,a@example.com,2\n3,,x\n4\n");
  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(ended.out,
              AllOf(HasSubstr("1 created"), HasSubstr("1 linked"), HasSubstr("2 quarantined")));
  EXPECT_THAT(ended.err, AllOf(HasSubstr("line 4 (crm:3): FIELD_FORMAT_ERROR"),
                               HasSubstr("line 5 (crm:4): PARSE_FAILURE")));
  EXPECT_THAT(folder_.Read("r.jsonl"), HasSubstr(R"({"source":"crm","id":"2","outcome":"LINKED")"));
  EXPECT_THAT(Ok("export person --format links"),
              ContainsRegex("^source,id,record\ncrm,1,.*crm,2,"));
}

TEST_F(CommandsTest, LoadKeepsOrderAcrossManyBatches) {
  std::string rows = "id,score\n";
  for (int i = 1; i <= 20'000; ++i)
    rows += std::to_string(i % 5000) + "," + std::to_string(i) + "\n";
  folder_.Write("many.csv", rows);
  ExpectFailure("load person many.csv", 1, "--source");
  ExpectFailure("load person many.csv --source crm --results ./many.csv", 2, "overwrite");
  EXPECT_THAT(Ok("load person many.csv --source crm --json"),
              HasSubstr(R"("outcomes":{"CREATED":5000,"UPDATED":15000})"));
  EXPECT_EQ(Fields("person crm:0"), "\"score\":20000}\n");
  EXPECT_EQ(CountLines(Ok("export person")), 5000);
}

TEST_F(CommandsTest, AnExportLoadsBackAndRunsNoFormula) {
  Ok("load person - --source crm",
     R"({"id":1,"name":"=1+1","score":-5,"limit":1.234,"seen":"2024-01-01T00:00:00.5Z",)"
     R"("address":{"street":"'=x","city":"a,\"b\"\r\nc"},"nicknames":["a|b","[c"],)"
     R"("phones":[{"kind":"home","number":"+44"}]})");
  EXPECT_THAT(Ok("export person --format csv"), HasSubstr(",'=1+1,,-5,1.234,"));
  for (const std::string format : {"csv", "jsonl"}) {
    const std::string copy = " --data " + format;
    Ok("apply model.yaml" + copy);
    Ok("load person - --source crm" + copy, Ok("export person --format " + format));
    const std::string loaded = Ok("export person" + copy);
    EXPECT_THAT(loaded, testing::EndsWith(Fields("person crm:1")));
  }
}

TEST_F(CommandsTest, ControlCharactersAreNeverPrintedRaw) {
  const Ended loaded = Ingot("load person - --source crm", R"({"id":1,"name":"a\u001b[2J\u009bb"})"
                                                           "\n"
                                                           R"({"id":"\u001b2","score":"\u001b"})");
  for (const std::string& text :
       {loaded.err, Ok("get person crm:1"), Ok("export person"), Ok("history person crm:1")}) {
    EXPECT_THAT(text,
                AllOf(HasSubstr("\\u001b"), Not(HasSubstr("\x1b")), Not(HasSubstr("\u009b"))));
  }
}

TEST_F(CommandsTest, AServerAnswersUntilItIsStopped) {
  const std::string remote = Serve();
  Ok(remote + " load person -", kAnn);
  EXPECT_THAT(Ok("get person crm:1 " + remote), HasSubstr("Ann"));
  ExpectFailure("domains", 1, "--server");
  EXPECT_EQ(server_->Stop(SIGTERM).status, 0);
  const Ended refused = Ingot("domains " + remote);
  EXPECT_THAT(refused.err, HasSubstr("no hub answers"));
  EXPECT_EQ(CountLines(refused.err), 1);
  EXPECT_THAT(Ok("get person crm:1"), HasSubstr("Ann"));
}

TEST_F(CommandsTest, AnInterruptedLoadFromASlowPipeSaysHowFarItGot) {
  Process load(folder_, "load", "load person - --results r.jsonl");
  load.Type(kAnn);
  EXPECT_THAT(AwaitLine(folder_, "r.jsonl"), HasSubstr("CREATED"));
  const Ended ended = load.Stop(SIGINT);
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, HasSubstr("1 entity, up to standard input, line 1"));
}

TEST_F(CommandsTest, ALoadWhoseServerDiesSaysHowFarItGot) {
  Process load(folder_, "load", Serve() + " load person - --results r.jsonl");
  load.Type(kAnn);
  EXPECT_THAT(AwaitLine(folder_, "r.jsonl"), HasSubstr("CREATED"));
  server_->Stop(SIGKILL);
  const Ended ended = load.Wait();
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, AllOf(HasSubstr("unavailable"), HasSubstr("acknowledged 1 entity")));
}

}  // namespace
}  // namespace ingot::cli
