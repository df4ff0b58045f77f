// Sensitive fields: every call that a reader may make, over values planted in every shape.
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/text_format.h>

#include <map>
#include <memory>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "ingot/v1/access_service.pb.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/access/policy.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

using ::testing::Not;

constexpr char kFirstModel[] = R"(
    domain: person
    sources: [crm, erp]
    fields:
      name: text
      email: email
      old_ssn: code
      pin: {type: text, sensitive: true}
      salary: {type: integer, sensitive: true}
      born: {type: date, sensitive: true}
      maiden: {type: text, sensitive: true, ignore: [secret-ignored]}
      nick: text
      boss: {type: reference, sensitive: true}
      parent: reference
      bank: {group: {iban: code, owner: text}, sensitive: true}
      address: {group: {street: {type: text, sensitive: true}, city: text}}
      aliases: {items: text, sensitive: true}
      cards: {items: {number: {type: code, sensitive: true}, label: text}, key: [number]}
      phones: {items: {kind: text, number: {type: phone, sensitive: true}}, key: [kind]}
    tags: {watched: old_ssn = secret-ssn-1, ann: name = Ann}
    match:
      must_agree: [old_ssn]
      rules:
        - exact: [email]
        - {exact: [born], similar: [{field: maiden, jaro_winkler: 0.9}], then: review}
        - {exact: [name], similar: [{field: nick, other: maiden, jaro_winkler: 0.9}]}
      learned:
        prior: -20
        link: 30
        review: 20
        compare: [{fields: [maiden], kind: word, exact: [5], similar: [-1, 1]}]
        keys: [{equal: [maiden]}])";

struct Probe {
  std::string request;  // In text format.
  bool shows = true;    // Whether a steward gets a planted value.
};

// By RPC.
const std::map<std::string, std::vector<Probe>>& Probes() {
  static const auto* const probes = new std::map<std::string, std::vector<Probe>>{
      {"GetModel", {{""}, {"version: 1"}}},
      {"ListModels", {{""}}},
      {"GetRecord", {{"ref: 'crm:1' ended: true"}, {"ref: 'crm:1' version: 1 ended: true"}}},
      {"BatchGetRecords", {{"refs: ['crm:1', 'crm:2']"}}},
      {"ListRecords", {{"include_ended: true"}}},
      {"ExportRecords", {{""}, {"sequence: 4"}, {"links_only: true"}, {"filter: 'name:*'"}}},
      {"GetHistory", {{"ref: 'crm:1'"}}},
      {"QueryRecords", {{""}, {"sequence: 4"}, {"fields: 'bank.iban' order_by: 'name'"}}},
      {"SearchRecords", {{"words: 'ann'"}}},
      {"GetStats", {{"", false}}},
      {"DiffRecord", {{"ref: 'crm:1' earlier {version: 1}"}, {"ref: 'crm:1' later {version: 1}"}}},
      {"Match", {{"fields {key: 'email' value {text: 'ann@example.com'}}"}}},
      {"Explain", {{"ref: 'crm:1'"}}},
      {"CompareRecords", {{"ref: 'crm:1' other_ref: 'crm:2'"}}},
      {"ListReferrers", {{"ref: 'crm:1'"}}},
      {"WalkHierarchy", {{"ref: 'crm:2' field: 'parent'"}}},
      {"ListQuarantine", {{""}}},
      {"GetQuarantine",
       {{"number: 1"},
        {"number: 2"},
        {"number: 3"},
        {"number: 4"},
        {"number: 5"},
        {"number: 6"},
        {"number: 7"}}},
      {"CountQuarantine", {{"", false}}},
      {"ListReviews", {{""}}},
      {"GetReview", {{"number: 1"}}},
      {"Watch", {{""}, {"full: true"}}},
      {"CreateChannel", {{"channel: 'new'", false}}},
      {"ListChannels", {{""}}},
      {"FetchEvents", {{"channel: 'plain'"}, {"channel: 'erp'"}}},
      {"AcknowledgeEvents", {{"channel: 'plain'", false}}},
      {"ListDeadLetters", {{"channel: 'plain'"}}},
      {"ClearDeadLetters", {{"channel: 'plain'", false}}},
      {"DeleteChannel", {{"channel: 'new'", false}}},
      {"GetCaller", {{"", false}}},
      {"GetReadiness", {{"", false}}},
      {"GetMetrics", {{"", false}}},
      {"GetStatus", {{"", false}}},
  };
  return *probes;
}

// Each planted value holds one of these, and nothing else does.
bool HoldsPlanted(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  return absl::c_any_of(Lines{"secret", "1931-", " 8675309\n", "\"867530"},
                        [&](const std::string& mark) { return absl::StrContains(lower, mark); });
}

class MaskingTest : public HubTest {
 protected:
  void Plant() {
    Apply(kFirstModel);
    ASSERT_EQ(
        Load({R"({'id': 'crm:1', 'name': 'Ann', 'email': 'ann@example.com', 'pin': 'secret-pin',
                  'old_ssn': 'secret-ssn-1', 'salary': 8675309, 'born': '1931-02-03',
                  'maiden': 'Secretson', 'bank': {'iban': 'secret-iban', 'owner': 'secret-owner'},
                  'address': {'street': 'secret-street', 'city': 'York'},
                  'aliases': ['secret-a', 'secret-b'], 'cards': [{'number': 'secret-card', 'label': 'x'}],
                  'phones': [{'kind': 'home', 'number': '8675301'}]})",
              R"({'id': 'erp:A', 'email': 'ann@example.com', 'aliases': ['secret-c'],
                  'cards': {'op': 'DELETE', 'items': [{'number': 'secret-card'}]}})",
              R"({'id': 'crm:2', 'name': 'Bo', 'born': '1931-02-03', 'maiden': 'Secretsen',
                  'parent': '1'})",
              "{'id': 'crm:2', 'old_ssn': 'secret-ssn-2'}",
              "{'id': 'crm:3', 'name': 'Cy', 'boss': '1'}",
              "{'id': 'crm:1', 'cards': [{'number': 'secret-new'}], 'salary': 1}"}),
        "CREATED LINKED CREATED UPDATED CREATED UPDATED");
    ASSERT_EQ(Load({"{'id': 'crm:q1', 'salary': 'secret-typo', 'old_ssn': 'secret-ssn-3'}",
                    "{'id': 'crm:q2', 'sssn': 'secret-astray', 'address': {'stret': 'secret-st'}}",
                    "{'id': 'crm:q3', 'address': 'secret-whole', 'phones': ['secret-plain']}",
                    ("{'id': 'crm:q4', 'cards': [{'number': 'secret-twice', 'label': 'a'}, "
                     "{'number': 'secret-twice', 'label': 'b'}]}"),
                    "{'id': 'crm:q5', 'boss': 'secret-boss'}",
                    "{'id': 'crm:q6', 'pin': 'secret-pin-2', 'email': 'bad'}"}),
              "FIELD_FORMAT_ERROR UNKNOWN_FIELD PARSE_FAILURE DUPLICATE_KEY REFERENCE_UNKNOWN "
              "FIELD_FORMAT_ERROR");
    *CALL(Incorporate, "entities {source: 'crm' unreadable {text: 'secret-row' reason: 'secret'}}");
    // One field becomes sensitive under a new name. Another is dropped, and its name used again.
    std::string model = absl::StrReplaceAll(
        kFirstModel,
        {{"old_ssn: code", "ssn: {type: code, renamed_from: old_ssn, sensitive: true}"},
         {"old_ssn", "ssn"},
         {"pin: {type: text, sensitive: true}", ""}});
    Apply(model, "allow_drop: true");
    Apply(absl::StrReplaceAll(model, {{"nick: text", "nick: text\n      pin: text"}}));
    // Entries of today's model are masked field by field.
    Load({"{'id': 'crm:q7', 'name': 'Di', 'salary': 'secret-typo', 'sssn': 'secret-astray'}",
          "{'id': 'crm:q8', 'address': 'secret-whole', 'phones': ['secret-plain']}",
          "{'id': 'crm:q9', 'address': {'street': 'secret-st', 'stret': 'secret-st'}, "
          "'name': {'ssn': 'secret-nested'}, 'cards': [{'number': 'secret-card'}]}"});
    MakeTokens();
  }

  void MakeTokens() {
    AddToken("admin", "domain: '*' role: ROLE_ADMIN");
    AddToken("steward", "domain: '*' role: ROLE_STEWARD");
    AddToken("reader", "domain: '*' role: ROLE_READER");
    AddToken("local", "domain: 'person' role: ROLE_READER");
    AddToken("erp", "domain: 'person' role: ROLE_SOURCE source: 'erp'");
  }

  void AddToken(const std::string& name, const std::string& grant) {
    const auto request = Make<v1::CreateTokenRequest>(
        absl::StrCat("token {name: '", name, "' grants {", grant, "}}"));
    tokens_[name] =
        connection().As(tokens_["admin"]).Call<v1::CreateTokenResponse>(request).value().secret();
  }

  // The status of any RPC, and then its answers in text format.
  std::string Ask(const std::string& who, const std::string& rpc, const std::string& text) {
    const auto blank = [&](const char* suffix) {
      using google::protobuf::DescriptorPool;
      const auto* type =
          DescriptorPool::generated_pool()->FindMessageTypeByName("ingot.v1." + rpc + suffix);
      return std::unique_ptr<google::protobuf::Message>(
          google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
    };
    const auto request = blank("Request");
    const bool has_domain = request->GetDescriptor()->FindFieldByName("domain") != nullptr;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        absl::StrCat(has_domain ? "domain: 'person' " : "", text), request.get()));
    std::string answers;
    const auto take = [&](const google::protobuf::Empty& encoded) {
      const auto response = blank("Response");
      EXPECT_TRUE(response->ParseFromString(encoded.SerializeAsString()));
      answers += response->DebugString();
      return absl::OkStatus();
    };
    const absl::Status status =
        connection().As(tokens_.at(who)).ForEach<google::protobuf::Empty>(*request, take);
    return absl::StrCat(Words(status), "\n", answers);
  }

  std::map<std::string, std::string> tokens_;
};

TEST_F(MaskingTest, NoCallOfAReaderGivesASensitiveValue) {
  Plant();
  Ask("reader", "CreateChannel", "channel: 'plain' settings {full: true}");
  Ask("reader", "CreateChannel", "channel: 'erp' settings {source: 'erp' full: true}");
  Ask("steward", "CreateChannel", "channel: 'theirs' settings {filter: 'ssn = secret-ssn-1'}");
  ASSERT_THAT(Ask("steward", "AcknowledgeEvents",
                  "channel: 'plain' sequence: 2 dead_letters {sequence: 2 reason: 'secret-echo'}"),
              StartsWith("OK"));

  for (const std::string who : {"reader", "steward"}) {
    for (const Policy& policy : Policies()) {
      if (policy.role > Role::kReader || policy.scope == Scope::kEmbedded) continue;
      const std::string rpc(policy.method);
      const auto probes = Probes().find(rpc);
      if (probes == Probes().end()) {
        ADD_FAILURE() << "a reader may call " << rpc << ", so add it to Probes()";
        continue;
      }
      for (const Probe& probe : probes->second) {
        const std::string answer = Ask(who, rpc, probe.request);
        SCOPED_TRACE(absl::StrCat(who, " ", rpc, " ", probe.request));
        EXPECT_THAT(answer, StartsWith("OK"));
        EXPECT_EQ(HoldsPlanted(answer), who == "steward" && probe.shows) << answer;
      }
    }
  }
}

TEST_F(MaskingTest, AReaderCannotTestGuesses) {
  Plant();
  const std::vector<std::pair<std::string, std::string>> guesses = {
      {"QueryRecords", "filter: 'ssn = x'"},
      {"QueryRecords", "filter: 'old_ssn = x' sequence: 4"},
      {"QueryRecords", "filter: 'pin = x' sequence: 4"},
      {"QueryRecords", "filter: 'name = Ann OR NOT bank.iban:x*'"},
      {"QueryRecords", "filter: 'phones:(kind = home AND number:555*)'"},
      {"QueryRecords", "filter: '_tag = watched'"},
      {"QueryRecords", "order_by: 'name, salary desc'"},
      {"ExportRecords", "filter: 'salary > 5'"},
      {"SearchRecords", "words: 'ann' filter: 'born < 1950-01-01'"},
      {"CreateChannel", "channel: 'c' settings {filter: 'aliases:x'}"},
      {"Match", "fields {key: 'ssn' value {text: 'x'}}"},
      {"Match", "fields {key: 'nick' value {text: 'x'}}"},
      {"WalkHierarchy", "ref: 'crm:3' field: 'boss'"}};
  for (const auto& [rpc, request] : guesses) {
    EXPECT_THAT(Ask("reader", rpc, request), Is("PERMISSION_DENIED", "is sensitive")) << request;
    EXPECT_THAT(Ask("erp", rpc, request), StartsWith("OK")) << request;
  }
  EXPECT_THAT(Ask("erp", "SearchRecords", "words: 'secretson'"), HasSubstr("crm:1"));
  EXPECT_THAT(Ask("reader", "SearchRecords", "words: 'secretson'"), Not(HasSubstr("crm:1")));
  EXPECT_THAT(Ask("erp", "ListReferrers", "ref: 'crm:1'"), HasSubstr("crm:3"));
  EXPECT_THAT(Ask("reader", "ListReferrers", "ref: 'crm:1'"), Not(HasSubstr("crm:3")));
  for (const auto& [rpc, request] : {std::pair{"GetRecord", "ref: 'crm:1'"}, {"GetStats", ""}}) {
    EXPECT_THAT(Ask("erp", rpc, request), HasSubstr("\"watched\""));
    EXPECT_THAT(Ask("reader", rpc, request),
                AllOf(HasSubstr("\"ann\""), Not(HasSubstr("watched"))));
  }
  EXPECT_THAT(Ask("reader", "GetQuarantine", "number: 8"), HasSubstr("\"Di\""));
}

TEST_F(MaskingTest, AMaskedValueIsNotTakenIn) {
  Apply("{domain: person, sources: [crm], fields: {name: text, tags: {items: text}}}");
  EXPECT_EQ(
      Load({"{'id': 'crm:1', 'name': {'_masked': true}}", "{'id': 'crm:1', 'name': '[[masked]]'}",
            "{'id': 'crm:1', 'tags': ['[[masked]]']}",
            "{'id': 'crm:1', 'tags': [{'_masked': true}]}"}),
      "FIELD_FORMAT_ERROR FIELD_FORMAT_ERROR FIELD_FORMAT_ERROR PARSE_FAILURE");
  EXPECT_THAT(TryApply("{domain: other, sources: [crm], fields: {a: {type: text, "
                       "ignore: ['[[masked]]']}}}")
                  .status(),
              Is("INVALID_ARGUMENT", "masked"));
}

TEST_F(MaskingTest, ReferencesLeadIntoNoDomainThatIsClosedToTheCaller) {
  Apply("{domain: firm, sources: [crm], fields: {name: text}}");
  Put("{'id': 'crm:F', 'name': 'Acme'}");
  Apply("{domain: person, sources: [crm, erp], fields: {firm: {type: reference, to: firm}}}");
  Put("{'id': 'crm:1', 'firm': 'F'}");
  Apply("{domain: claim, sources: [crm], fields: {by: {type: reference, to: person}}}");
  Put("{'id': 'crm:hidden', 'by': '1'}");
  domain_ = "person";
  EXPECT_EQ(Load({"{'id': 'crm:1', '_op': 'DELETE'}"}), "REQUIRES_APPROVAL");
  MakeTokens();

  EXPECT_THAT(Ask("reader", "ListReferrers", "ref: 'crm:1'"), HasSubstr("crm:hidden"));
  EXPECT_EQ(Ask("local", "ListReferrers", "ref: 'crm:1'"), "OK\n");
  EXPECT_THAT(Ask("local", "ListQuarantine", ""),
              AllOf(HasSubstr("another domain"), Not(HasSubstr("hidden"))));
  EXPECT_THAT(Ask("reader", "QueryRecords", "filter: 'firm = crm:F'"), HasSubstr("crm:1"));
  EXPECT_THAT(Ask("local", "QueryRecords", "filter: 'firm = crm:F'"), Is("PERMISSION_DENIED"));
  EXPECT_THAT(Ask("local", "Match", "source: 'crm' fields {key: 'firm' value {text: 'F'}}"),
              Is("PERMISSION_DENIED"));
}

TEST_F(MaskingTest, AChannelIsForItsOwnerItsSourceAndStewards) {
  Apply("{domain: person, sources: [crm, erp], fields: {name: text}}");
  MakeTokens();
  EXPECT_THAT(Ask("reader", "CreateChannel", "channel: 'c'"), HasSubstr("owner: \"reader\""));
  Ask("steward", "CreateChannel", "channel: 'erp' settings {source: 'erp'}");
  for (const char* rpc : {"CreateChannel", "FetchEvents", "AcknowledgeEvents", "ListDeadLetters",
                          "ClearDeadLetters", "DeleteChannel"}) {
    EXPECT_THAT(Ask("local", rpc, "channel: 'c'"), Is("PERMISSION_DENIED")) << rpc;
    EXPECT_THAT(Ask("erp", rpc, "channel: 'c'"), Is("PERMISSION_DENIED")) << rpc;
    EXPECT_THAT(Ask("reader", rpc, "channel: 'erp'"), Is("PERMISSION_DENIED")) << rpc;
  }
  EXPECT_THAT(Ask("erp", "FetchEvents", "channel: 'erp'"), StartsWith("OK"));
  EXPECT_THAT(Ask("steward", "DeleteChannel", "channel: 'c'"), StartsWith("OK"));
}

TEST_F(MaskingTest, HistoryAndEventsNameTheToken) {
  Apply("{domain: person, sources: [crm, erp], fields: {name: text}}");
  MakeTokens();
  Ask("erp", "Incorporate", "entities {id: 'A' fields {key: 'name' value {text: 'Ann'}}}");
  EXPECT_THAT(Ask("reader", "GetHistory", "ref: 'erp:A'"), HasSubstr("caller: \"erp\""));
  EXPECT_THAT(Ask("reader", "Watch", ""), HasSubstr("caller: \"erp\""));
}

}  // namespace
}  // namespace ingot
