// What readers and waiting writes see while the domain changes under them.
#include <atomic>

#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

std::string ModelMatchingOn(const std::string& rule) {
  return absl::StrCat(R"(
    domain: person
    sources: [crm]
    fields: {name: text, email: email, n: integer, nicks: {items: text}, boss: reference}
    match: {rules: [{exact: [)",
                      rule, "]}]}");
}

using ConcurrencyTest = HubTest;

TEST_F(ConcurrencyTest, ARepeatOutdatesAnEarlierWriteThatWaits) {
  Apply(ModelMatchingOn("email"));
  const std::string first = "{'id': 'crm:1', 'name': 'One', 'nicks': ['a']}";
  EXPECT_EQ(Load({first, "{'id': 'crm:1', 'name': 'Two', 'nicks': ['a', 'b'], 'n': 7, 'boss': '2'}",
                  first, "{'id': 'crm:2'}"}),
            "CREATED REFERENCE_UNKNOWN UNCHANGED CREATED");
  EXPECT_EQ(Field("crm:1", "name"), "'One'");
  EXPECT_EQ(Field("crm:1", "nicks"), "['a']");
  EXPECT_EQ(Field("crm:1", "n"), "7");
}

TEST_F(ConcurrencyTest, ADryRunKeepsItsViewThroughAMerge) {
  Apply(ModelMatchingOn("email"));
  Load({"{'id': 'crm:1', 'name': 'Ann'}", "{'id': 'crm:2', 'name': 'Bo'}"});
  const std::string second = IdOf("crm:2");
  const auto stream = connection().Open<v1::IncorporateStreamRequest>();
  const auto record_of = [&](const std::string& entity) {
    v1::IncorporateStreamRequest request;
    *request.mutable_batch() = Batch({entity}, "dry_run: true");
    v1::IncorporateStreamResponse response;
    EXPECT_TRUE(stream->Send(request));
    EXPECT_EQ(Words(stream->Receive(response).status()), "OK");
    return response.batch().results().empty() ? "" : response.batch().results(0).record();
  };
  EXPECT_EQ(record_of("{'id': 'crm:1', 'n': 1}"), IdOf("crm:1"));
  EXPECT_EQ(Merge("crm:1", "crm:2").status(), "OK");
  EXPECT_EQ(record_of("{'id': 'crm:2', 'n': 1}"), second);
}

TEST_F(ConcurrencyTest, MatchFindsARecordThroughoutAChangeOfRules) {
  Apply(ModelMatchingOn("email"));
  for (int batch = 0; batch < 5; ++batch) {
    Lines entities;
    for (int i = batch * 1000; i < (batch + 1) * 1000; ++i) {
      entities.push_back(
          absl::StrFormat("{'id': 'crm:%d', 'n': %d, 'email': 'e%d@x.com'}", i, i, i));
    }
    Load(entities);
  }
  auto request = Make<v1::MatchRequest>("");
  *request.mutable_fields() = ValuesFrom("{'n': 0, 'email': 'e0@x.com'}");
  const std::string wanted = IdOf("crm:0");
  std::atomic<bool> applied = false;
  AtOnce(2, [&](int role) {
    if (role == 0) {
      EXPECT_EQ(TryApply(ModelMatchingOn("n")).status(), "OK");
      applied = true;
    }
    while (!applied) ASSERT_EQ(Send<v1::MatchResponse>(request)->record(), wanted);
  });
}

}  // namespace
}  // namespace ingot
