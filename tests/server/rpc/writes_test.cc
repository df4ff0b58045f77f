// Entities on their way in: outcomes, limits, retries, streams and dry runs.
#include "base/limits.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class WritesTest : public HubTest {
 protected:
  WritesTest() {
    Apply(R"(
      domain: person
      sources: {crm: {}, erp: {}, feed: {sends: changes}, dump: {sends: snapshots}}
      fields:
        name: text
        email: email
        age: integer
        address: {group: {street: text, town: text}}
        tags: {items: text}
        phones: {items: {kind: text, number: text}, key: [kind]}
      match: {rules: [{exact: [email]}]})");
  }

  // The outcomes of each batch that was answered, then how the stream ended.
  Lines Stream(const std::vector<v1::IncorporateRequest>& batches) const {
    const auto stream = connection().Open<v1::IncorporateStreamRequest>();
    for (const v1::IncorporateRequest& batch : batches) {
      v1::IncorporateStreamRequest request;
      *request.mutable_batch() = batch;
      if (!stream->Send(request)) break;
    }
    stream->CloseSend();
    Lines answers;
    v1::IncorporateStreamResponse response;
    absl::StatusOr<bool> more;
    while ((more = stream->Receive(response)).value_or(false)) {
      answers.push_back(Outcomes(response.batch()));
    }
    answers.push_back(absl::StatusCodeToString(more.status().code()));
    return answers;
  }

  std::string StatusOf(const v1::IncorporateRequest& request) const {
    return Send<v1::IncorporateResponse>(request).status();
  }
};

TEST_F(WritesTest, EachEntityGetsItsOutcomeAndABadOneHoldsNoOtherUp) {
  EXPECT_EQ(Load({"{'id': 'crm:1', 'email': 'a@x.com'}", "{'id': 'crm:2', 'age': 'old'}",
                  "{'id': 'erp:A', 'email': 'A@X.com'}", "{'id': 'erp:A', 'name': 'Ann'}",
                  "{'id': 'erp:A', 'name': 'Ann'}",
                  "{'id': 'erp:A', 'name': 'Old', '_time': '2020-01-01T00:00:00Z'}",
                  "{'id': 'crm:1', '_op': 'DELETE'}"}),
            "CREATED FIELD_FORMAT_ERROR LINKED UPDATED UNCHANGED STALE DELETED");
  EXPECT_EQ(Get("erp:A").version(), 4);
  EXPECT_EQ(Summary().records(), 1);
  EXPECT_EQ(Summary().entities(), 1);
  EXPECT_EQ(Summary().quarantined(), 1);
}

TEST_F(WritesTest, AProblemNamesTheFieldTheValueAndTheWayOut) {
  const v1::Problem problem = Put("{'id': 'crm:1', 'name': 'Ann', 'age': 'old'}").problem();
  EXPECT_EQ(problem.field(), "age");
  EXPECT_EQ(problem.value(), "old");
  EXPECT_THAT(problem.message(), StartsWith("age \"old\" is not a whole number"));
  EXPECT_EQ(Load({"{'id': 'web:1'}", "{'id': '1'}", "{'id': 'crm:'}", "{'id': 'crm:1', 'x': 1}",
                  "{'id': 'crm:1', 'tags': 'a'}", "{'id': 'crm:1', 'address': 'York'}",
                  "{'id': 'crm:1', '_time': '2025-01-02T00:00:01Z'}"}),
            "UNKNOWN_FIELD REQUIRED_FIELD REQUIRED_FIELD UNKNOWN_FIELD PARSE_FAILURE "
            "PARSE_FAILURE FIELD_FORMAT_ERROR");
  EXPECT_EQ(Groups(), "");
}

TEST_F(WritesTest, AValueWithNoKindWithdrawsNothing) {
  Load({"{'id': 'crm:1', 'name': 'Ann'}"});
  EXPECT_EQ(Load({}, "entities {source: 'crm' id: '1' fields {key: 'name' value {}}}"),
            "PARSE_FAILURE");
  EXPECT_EQ(Field("crm:1", "name"), "'Ann'");
}

TEST_F(WritesTest, ASourceSettlesWhetherItsRepeatsCount) {
  const auto after_repeat = [&](const std::string& source, const std::string& options) {
    const std::string email = "', 'email': '" + source + "@x.com', 'name': ";
    Load(
        {"{'id': '" + source + ":1" + email + "'Ann'}", "{'id': 'erp:" + source + email + "'Bo'}"});
    Load({"{'id': '" + source + ":1', 'name': 'Ann'}"}, options);
    return Field(source + ":1", "name");
  };
  EXPECT_EQ(after_repeat("crm", ""), "'Bo'");
  EXPECT_EQ(after_repeat("feed", ""), "'Ann'");
  EXPECT_EQ(after_repeat("dump", "time {seconds: 1735693200}"), "'Bo'");
}

TEST_F(WritesTest, NullTakesBackOnlyWhatItsSenderSaid) {
  Load(
      {"{'id': 'crm:1', 'email': 'a@x.com', 'phones': [{'kind': 'home', 'number': '1'}], "
       "'tags': ['old']}",
       "{'id': 'erp:A', 'email': 'a@x.com', 'tags': ['new'], "
       "'phones': {'op': 'UPSERT', 'items': [{'kind': 'home', 'number': '2'}]}}",
       "{'id': 'erp:A', 'tags': null, "
       "'phones': {'op': 'UPSERT', 'items': [{'kind': 'home', 'number': null}]}}"});
  EXPECT_EQ(Field("crm:1", "phones"), "[{'kind': 'home', 'number': '1'}]");
  EXPECT_EQ(Field("crm:1", "tags"), "none");
}

TEST_F(WritesTest, ARetryTakesEffectOnceAndGetsTheFirstAnswer) {
  const auto request = Batch({"{'id': 'crm:1', 'name': 'Ann', 'age': 3}"}, "request_id: 'a'");
  const std::string first = Send<v1::IncorporateResponse>(request)->DebugString();
  Load({"{'id': 'crm:1', 'name': 'Bo'}"});
  EXPECT_EQ(Send<v1::IncorporateResponse>(request)->DebugString(), first);
  Restart();
  EXPECT_EQ(Send<v1::IncorporateResponse>(request)->DebugString(), first);
  EXPECT_EQ(Field("crm:1", "name"), "'Bo'");
}

TEST_F(WritesTest, ARequestIdRefusesOtherContentForADay) {
  Load({"{'id': 'crm:1'}"}, "request_id: 'a'");
  Advance(absl::Hours(23));
  EXPECT_THAT(StatusOf(Batch({"{'id': 'crm:2'}"}, "request_id: 'a'")), Is("ALREADY_EXISTS"));
  EXPECT_THAT(StatusOf(Batch({"{'id': 'crm:1'}"}, "request_id: 'a' mode: WRITE_MODE_FILL")),
              Is("ALREADY_EXISTS"));
  Load({"{'id': 'crm:3'}"}, "request_id: 'b'");
  Advance(absl::Hours(2));
  EXPECT_EQ(Load({"{'id': 'crm:2'}"}, "request_id: 'a'"), "CREATED");
  EXPECT_EQ(Load({"{'id': 'crm:3'}"}, "request_id: 'b'"), "CREATED");  // The first answer.
}

TEST_F(WritesTest, ARetryAfterACommitOfUnknownFateTakesEffectOnce) {
  for (const bool reaches_disk : {false, true}) {
    const auto request = Batch({absl::StrCat("{'id': 'crm:", reaches_disk, "'}")},
                               absl::StrCat("request_id: '", reaches_disk, "'"));
    FailCommitsAfter(0, reaches_disk);
    EXPECT_THAT(StatusOf(request), Is("UNAVAILABLE"));
    Restart();
    EXPECT_EQ(Outcomes(*Send<v1::IncorporateResponse>(request)), "CREATED");
  }
  EXPECT_EQ(Groups(), "crm:0 | crm:1");
}

TEST_F(WritesTest, AnExpectedVersionGuardsCreatesLinksUpdatesAndDeletes) {
  const auto expecting = [&](int64_t version, const std::string& entity) {
    v1::IncorporateRequest request = Batch({entity});
    request.mutable_entities(0)->set_expected_version(version);
    return Outcomes(*Send<v1::IncorporateResponse>(request));
  };
  EXPECT_EQ(expecting(1, "{'id': 'crm:1', 'email': 'a@x.com'}"), "CONFLICT");
  EXPECT_EQ(expecting(0, "{'id': 'crm:1', 'email': 'a@x.com'}"), "CREATED");
  EXPECT_EQ(expecting(0, "{'id': 'erp:A', 'email': 'a@x.com'}"), "CONFLICT");
  EXPECT_EQ(expecting(1, "{'id': 'erp:A', 'email': 'a@x.com'}"), "LINKED");
  EXPECT_EQ(expecting(1, "{'id': 'erp:A', 'name': 'Ann'}"), "CONFLICT");
  EXPECT_EQ(expecting(2, "{'id': 'erp:A', 'name': 'Ann'}"), "UPDATED");
  EXPECT_EQ(expecting(2, "{'id': 'erp:A', '_op': 'DELETE'}"), "CONFLICT");
  EXPECT_THAT(Quarantine(), IsEmpty());
}

TEST_F(WritesTest, ADryRunSeesItsEarlierBatchesAndStoresNothing) {
  const int64_t sequence = CALL(ListRecords, "")->sequence();
  EXPECT_EQ(Stream({Batch({"{'id': 'crm:1', 'email': 'a@x.com'}"}, "dry_run: true"),
                    Batch({"{'id': 'erp:A', 'email': 'a@x.com'}", "{'id': 'crm:1', 'age': 3}",
                           "{'id': 'crm:2', 'age': 'old'}"},
                          "dry_run: true")}),
            (Lines{"CREATED", "LINKED UPDATED FIELD_FORMAT_ERROR", "OK"}));
  EXPECT_EQ(Put("{'id': 'crm:1'}", "dry_run: true").record(), "");
  EXPECT_EQ(CALL(ListRecords, "")->sequence(), sequence);
  EXPECT_EQ(Load({"{'id': 'erp:A', 'email': 'a@x.com'}"}), "CREATED");
}

TEST_F(WritesTest, AFailingBatchEndsItsStreamAndNoneAfterItIsTaken) {
  EXPECT_EQ(Stream({Batch({"{'id': 'crm:1'}"}, "request_id: 'a'"),
                    Batch({"{'id': 'crm:2'}"}, "request_id: 'a'"), Batch({"{'id': 'crm:3'}"})}),
            (Lines{"CREATED", "ALREADY_EXISTS"}));
  EXPECT_EQ(Stream({Batch({"{'id': 'crm:4'}"}), Batch({"{'id': 'crm:5'}"}, "dry_run: true"),
                    Batch({"{'id': 'crm:6'}"})}),
            (Lines{"CREATED", "INVALID_ARGUMENT"}));
  EXPECT_EQ(Groups(), "crm:1 | crm:4");
}

TEST_F(WritesTest, ABadRequestIsRefusedWhole) {
  EXPECT_THAT(StatusOf(Batch(Lines(limits::kBatchEntities + 1, "{'id': 'crm:1'}"))),
              Is("INVALID_ARGUMENT", "2000"));
  EXPECT_THAT(StatusOf(Batch({}, "request_id: '" + std::string(257, 'x') + "'")),
              Is("INVALID_ARGUMENT", "request_id"));
  EXPECT_THAT(StatusOf(Batch({}, "domain: 'other'")), Is("NOT_FOUND", "the hub has person"));
  EXPECT_EQ(Groups(), "");
}

TEST_F(WritesTest, WhatIsTooLargeIsQuarantined) {
  const auto tags = [](size_t first, size_t count) {
    Lines items;
    for (size_t i = first; i < first + count; ++i) items.push_back(absl::StrCat("'", i, "'"));
    return "{'id': 'crm:1', 'tags': {'op': 'UPSERT', 'items': [" + absl::StrJoin(items, ",") +
           "]}}";
  };
  EXPECT_EQ(Load({tags(0, limits::kCollectionItems + 1), tags(0, limits::kCollectionItems),
                  tags(limits::kCollectionItems, 1),
                  "{'id': 'crm:" + std::string(limits::kIdBytes + 1, 'x') + "'}",
                  "{'id': 'crm:2', 'name': '" + std::string(limits::kEntityBytes, 'x') + "'}"}),
            "LIMIT_EXCEEDED CREATED LIMIT_EXCEEDED LIMIT_EXCEEDED LIMIT_EXCEEDED");
  const std::string large(limits::kEntityBytes - 100, 'x');
  EXPECT_EQ(Load({"{'id': 'crm:3', 'name': '" + large + "'}",
                  "{'id': 'crm:3', 'address': {'town': '" + large + "'}}"}),
            "CREATED LIMIT_EXCEEDED");
  EXPECT_EQ(Quarantine().size(), 5U);
}

TEST_F(WritesTest, AnOpenModelGainsTheFieldsOfEntitiesThatGoIn) {
  Apply("{domain: thing, open: true, sources: [crm], fields: {size: integer}}");
  EXPECT_EQ(Load({"{'id': 'crm:1', 'colour': 'red'}", "{'id': 'crm:2', 'colour': 7}",
                  "{'id': 'crm:3', 'lost': 'x', 'size': 'big'}", "{'id': 'crm:4', 'list': ['a']}",
                  "{'id': 'crm:5', 'Colour': 'red'}"}),
            "CREATED CREATED FIELD_FORMAT_ERROR UNKNOWN_FIELD UNKNOWN_FIELD");
  EXPECT_EQ(Load({"{'id': 'crm:6', 'dry': 'x'}"}, "dry_run: true"), "CREATED");
  Restart();
  EXPECT_EQ(Model().version(), 2);
  EXPECT_EQ(Model().fields_size(), 2);
  EXPECT_EQ(Field("crm:2", "colour"), "'7'");
}

TEST_F(WritesTest, SixteenClientsThatSendOneNewPersonAtOnceGetOneRecord) {
  Lines outcomes(16);
  AtOnce(16, [&](int client) {
    const auto request = Batch({absl::StrCat("{'id': 'crm:", client, "', 'email': 'a@x.com'}")});
    outcomes[client] = Outcomes(*Reply(Dial().Call<v1::IncorporateResponse>(request)));
  });
  EXPECT_EQ(absl::c_count(outcomes, "CREATED"), 1);
  EXPECT_EQ(absl::c_count(outcomes, "LINKED"), 15);
  EXPECT_EQ(Export().size(), 1U);
}

TEST_F(WritesTest, TheIndexOutlivesItsCheckpointsAndARestart) {
  // Changes to the index come to outnumber its entries several times over.
  for (int round = 0; round < 25; ++round) {
    Lines entities;
    for (int i = 0; i < 500; ++i) {
      entities.push_back(absl::StrCat("{'id': 'crm:", i, "', 'email': '", i, "@", round, ".com'}"));
    }
    Load(entities);
  }
  Restart();
  EXPECT_EQ(Load({"{'id': 'erp:A', 'email': '7@24.com'}", "{'id': 'erp:B', 'email': '7@23.com'}",
                  "{'id': 'crm:499', 'email': '499@24.com'}"}),
            "LINKED CREATED UNCHANGED");
  EXPECT_EQ(IdOf("erp:A"), IdOf("crm:7"));
}

}  // namespace
}  // namespace ingot
