// Records on their way out, their past, and the standard services.
#include <google/protobuf/text_format.h>

#include "base/limits.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

class ReadsTest : public HubTest {
 protected:
  ReadsTest() {
    Apply(R"(
      domain: person
      sources: [crm, erp]
      fields:
        name: text
        email: email
        tags: {items: text}
        phones: {items: {kind: text, number: text}, key: [kind]}
      match: {rules: [{exact: [email]}]})");
  }

  // The first answer of a service that gRPC itself provides, in text format.
  std::string Standard(const std::string& request_type, const std::string& text) const {
    const auto make = [](const std::string& type) {
      const auto* pool = google::protobuf::DescriptorPool::generated_pool();
      auto* factory = google::protobuf::MessageFactory::generated_factory();
      return absl::WrapUnique(factory->GetPrototype(pool->FindMessageTypeByName(type))->New());
    };
    const auto request = make(request_type + "Request");
    const auto response = make(request_type + "Response");
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, request.get()));
    client::Stream stream(Channel(), /*token=*/"", *request->GetDescriptor());
    stream.Send(*request);
    stream.CloseSend();
    EXPECT_EQ(Words(stream.Receive(*response).status()), "OK");
    return response->ShortDebugString();
  }
};

TEST_F(ReadsTest, ARefIsARecordIdOrAnEntity) {
  const std::string id = Put("{'id': 'crm:0:7', 'name': 'Ann'}").record();
  EXPECT_EQ(IdOf("crm:0:7"), id);
  EXPECT_EQ(Field(id, "name"), "'Ann'");
  Load({"{'id': 'crm:0:7', '_op': 'DELETE'}", "{'id': 'crm:2', 'email': 'bad'}",
        "{'id': 'crm:3', '_op': 'DELETE'}"});
  EXPECT_EQ(Get("crm:0:7").state(), v1::RECORD_STATE_ENDED);
  EXPECT_EQ(Field(id, "name"), "'Ann'");
  EXPECT_THAT(CALL(GetRecord, "ref: 'crm:2'").status(), Is("NOT_FOUND", "in quarantine"));
  EXPECT_THAT(CALL(GetRecord, "ref: 'crm:3'").status(), Is("NOT_FOUND"));
  EXPECT_THAT(CALL(GetRecord, "ref: 'r0000000000000'").status(), Is("NOT_FOUND"));
  EXPECT_EQ(Export("include_ended: true").size(), 1U);
}

TEST_F(ReadsTest, EveryVersionOfALongLivedRecordIsFoundByNumberAndByTime) {
  constexpr int kVersions = 300;
  std::vector<v1::Record> seen;
  for (int i = 1; i <= kVersions; ++i) {
    Advance(absl::Seconds(10));
    Load({absl::StrCat("{'id': 'crm:1', 'name': 'n", i, "', 'tags': {'op': '",
                       i % 3 == 0 ? "DELETE" : "UPSERT", "', 'items': ['t", i % 20, "']}}"),
          absl::StrCat("{'id': 'erp:", i, "'}")});
    seen.push_back(Get("crm:1"));
  }
  Restart();
  for (const v1::Record& then : seen) {
    const int64_t second = then.update_time().seconds();
    for (const std::string& at :
         {absl::StrCat("version: ", then.version()), absl::StrCat("as_of {seconds: ", second, "}"),
          absl::StrCat("as_of {seconds: ", second + 9, "}")}) {
      ASSERT_EQ(Get("crm:1", at).DebugString(), then.DebugString()) << at;
    }
  }
  EXPECT_THAT(CALL(GetRecord, "ref: 'crm:1' version: 301").status(), Is("NOT_FOUND", "300"));
  EXPECT_THAT(CALL(GetRecord, "ref: 'crm:1' as_of {seconds: 1}").status(), Is("NOT_FOUND"));
  EXPECT_EQ(std::ssize(History("crm:1")), kVersions);
}

TEST_F(ReadsTest, HistorySaysWhoChangedWhatAndCommitTimeNeverGoesBack) {
  Load({"{'id': 'crm:1', 'name': 'Ann', 'email': 'a@x.com'}"});
  Advance(-absl::Hours(1));
  Load({"{'id': 'erp:A', 'name': 'Anne', 'email': 'a@x.com'}"});
  const std::vector<v1::Change> changes = History("crm:1");
  ASSERT_EQ(changes.size(), 2U);
  EXPECT_EQ(changes[0].kind(), v1::CHANGE_KIND_CREATED);
  EXPECT_EQ(changes[1].by(), "erp:A");
  EXPECT_EQ(changes[1].linked(0), "erp:A");
  ASSERT_EQ(changes[1].fields_size(), 1);
  EXPECT_EQ(changes[1].fields(0).before().text(), "Ann");
  EXPECT_EQ(changes[1].fields(0).after().text(), "Anne");
  EXPECT_GT(changes[1].sequence(), changes[0].sequence());
  EXPECT_GE(changes[1].commit_time().seconds(), changes[0].commit_time().seconds());

  Load({"{'id': 'crm:1', '_op': 'DELETE'}", "{'id': 'erp:A', '_op': 'DELETE'}"});
  EXPECT_EQ(LastChange("erp:A"), "ENDED delete erp:A");
  EXPECT_EQ(Load({"{'id': 'erp:A'}"}), "CREATED");
  EXPECT_EQ(LastChange("erp:A"), "RESTORED write erp:A");
}

TEST_F(ReadsTest, EndDatedItemsSayWhenAndByWhom) {
  Load(
      {"{'id': 'crm:1', 'email': 'a@x.com', "
       "'phones': [{'kind': 'home', 'number': '1'}, {'kind': 'work', 'number': '2'}]}"});
  Advance(absl::Seconds(60));
  Load(
      {"{'id': 'erp:A', 'email': 'a@x.com', "
       "'phones': [{'kind': 'home', 'number': '3'}, {'kind': 'work', 'number': '2'}]}",
       "{'id': 'crm:1', 'phones': {'op': 'DELETE', 'items': [{'kind': 'work'}]}}"});
  const v1::Record record = Get("crm:1", "ended: true");
  ASSERT_EQ(record.ended_size(), 2);
  EXPECT_EQ(record.ended(0).item().fields().at("number").text(), "1");
  EXPECT_EQ(record.ended(0).by(), "erp:A");
  EXPECT_EQ(record.ended(0).end_time().seconds() - record.ended(0).start_time().seconds(), 60);
  EXPECT_EQ(record.ended(1).by(), "crm:1");
  EXPECT_EQ(Get("crm:1", "ended: true version: 2").ended_size(), 1);
  EXPECT_EQ(Get("crm:1").ended_size(), 0);
}

TEST_F(ReadsTest, PagesSkipAndRepeatNothingWhileWritesGoOn) {
  Lines expected;
  for (int i = 0; i < 10; ++i)
    expected.push_back(Put(absl::StrCat("{'id': 'crm:", i, "'}")).record());
  Lines listed;
  std::string token;
  for (int page = 0; page == 0 || !token.empty(); ++page) {
    const auto response = *CALL(ListRecords, "page_size: 3 page_token: '", token, "'");
    for (const v1::Record& record : response.records()) listed.push_back(record.id());
    token = response.next_page_token();
    if (page > 1) continue;
    Load({absl::StrCat("{'id': 'crm:", page, "', '_op': 'DELETE'}"),
          "{'id': 'crm:9', 'name': 'A'}"});
    expected.push_back(Put(absl::StrCat("{'id': 'erp:", page, "'}")).record());
    Restart();
  }
  EXPECT_EQ(listed, expected);
  EXPECT_EQ(CALL(ListRecords, "include_ended: true")->records_size(), 12);
  EXPECT_THAT(CALL(ListRecords, "page_token: '1.2.'").status(), Is("INVALID_ARGUMENT"));
  EXPECT_THAT(CALL(ListRecords, "page_size: -1").status(), Is("INVALID_ARGUMENT"));
}

TEST_F(ReadsTest, BatchGetSortsRefsIntoFoundAndNotFound) {
  const std::string id = Put("{'id': 'crm:1', 'name': 'Ann'}").record();
  const auto response = *CALL(BatchGetRecords, "refs: ['crm:1', 'crm:2', '", id, "']");
  EXPECT_EQ(response.records().at("crm:1").id(), id);
  EXPECT_EQ(Json(response.records().at(id)), "{'name': 'Ann'}");
  EXPECT_THAT(response.not_found(), testing::ElementsAre("crm:2"));
}

TEST_F(ReadsTest, LargeRecordsComeInMessagesThatFit) {
  const auto large = [](int id, char letter) {
    return absl::StrCat("{'id': 'crm:", id, "', 'name': '",
                        std::string(limits::kEntityBytes - 100, letter), "'}");
  };
  for (int i = 0; i < 6; ++i) Load({large(i, 'a'), large(0, 'b' + i)});
  EXPECT_EQ(Export().size(), 6U);
  EXPECT_TRUE(Export("links_only: true").front().fields().empty());
  EXPECT_EQ(History("crm:0").size(), 7U);
  EXPECT_NE(CALL(ListRecords, "")->next_page_token(), "");
  const auto batch = *CALL(BatchGetRecords, "refs: ['crm:0', 'crm:1', 'crm:2', 'crm:3', 'crm:4']");
  EXPECT_GT(batch.unprocessed_size(), 0);
  EXPECT_EQ(batch.records_size() + batch.unprocessed_size(), 5);
}

TEST_F(ReadsTest, AFailedCommitShowsInHealthAndReadsGoOn) {
  Load({"{'id': 'crm:1'}"});
  EXPECT_EQ(Standard("grpc.health.v1.HealthCheck", ""), "status: SERVING");
  EXPECT_EQ(Standard("grpc.health.v1.HealthCheck", "service: 'ingot.v1.HubService'"),
            "status: SERVING");
  FailCommitsAfter(0, /*reaches_disk=*/false);
  EXPECT_THAT(Send<v1::IncorporateResponse>(Batch({"{'id': 'crm:2'}"})).status(),
              Is("UNAVAILABLE"));
  EXPECT_EQ(Standard("grpc.health.v1.HealthCheck", ""), "status: NOT_SERVING");
  EXPECT_EQ(Groups(), "crm:1");
}

TEST_F(ReadsTest, ReflectionListsAndDescribesEachService) {
  const std::string type = "grpc.reflection.v1alpha.ServerReflection";
  for (const std::string service : {"ingot.v1.HubService", "ingot.v1.StewardService",
                                    "ingot.v1.QueueService", "grpc.health.v1.Health"}) {
    EXPECT_THAT(Standard(type, "list_services: ''"), HasSubstr(service));
    EXPECT_THAT(Standard(type, "file_containing_symbol: '" + service + "'"),
                HasSubstr("file_descriptor_proto"));
  }
}

}  // namespace
}  // namespace ingot
