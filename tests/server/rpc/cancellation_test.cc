// Work stops once its caller has gone. That shows in what was not done, and needs no timing.
#include <grpcpp/create_channel.h>

#include <future>

#include "absl/synchronization/notification.h"
#include "client/formats/model_yaml.h"
#include "ingot/v1/hub_service.grpc.pb.h"
#include "server/dedupe/dedupe.h"
#include "server/erasure/erase.h"
#include "server/hub/intake.h"
#include "server/hub/models.h"
#include "server/query/query.h"
#include "server/rpc/server.h"
#include "server/steward/lifecycle.h"
#include "server/steward/quarantine_queue.h"
#include "server/steward/rematch.h"
#include "server/steward/train.h"
#include "tests/server/rpc/fixture.h"

namespace ingot {
namespace {

constexpr char kLooseModel[] = "{domain: d, sources: [crm], fields: {name: text, n: text}}";
const std::string kGone = "CANCELLED: gone";

v1::ApplyModelRequest ModelRequest(const std::string& yaml) {
  v1::ApplyModelRequest request;
  *request.mutable_model() = formats::ReadModelYaml(yaml, "model").value();
  return request;
}

// Entities that share their name in pairs.
v1::IncorporateRequest Pairs(int first, int count, const std::string& field = "name") {
  v1::IncorporateRequest request;
  request.set_domain("d");
  for (int number = first; number < first + count; ++number) {
    v1::Entity& entity = *request.add_entities();
    entity.set_source("crm");
    entity.set_id(absl::StrCat(number));
    (*entity.mutable_fields())[field].set_text(absl::StrCat("0", number / 2 + 1));
  }
  return request;
}

// Two ways into one hub: `patient_` stays, and `hasty_` goes once `gone_` says so.
class CancellationTest : public testing::Test {
 protected:
  CancellationTest() {
    caller_.check_waiting = [this] {
      return gone_() ? absl::CancelledError("gone") : absl::OkStatus();
    };
    EXPECT_EQ(Run(ApplyModel, patient_, ModelRequest(kLooseModel)), "OK");
  }

  template <class Request, class Response>
  static std::string Run(absl::Status (*rpc)(Hub&, const Request&, Response&), Hub& hub,
                         Request request) {
    if constexpr (requires { request.set_domain("d"); }) {
      if (request.domain().empty()) request.set_domain("d");
    }
    Response response;
    return Words(rpc(hub, request, response));
  }

  void Fill(int count, const std::string& field = "name") {
    for (int first = 0; first < count; first += 1000) {
      ASSERT_EQ(Run(Incorporate, patient_, Pairs(first, 1000, field)), "OK");
    }
  }

  void GoAfter(int checks) {
    gone_ = [checks]() mutable { return checks-- <= 0; };
  }

  Head Stored(const std::string& domain = "d") {
    return (*patient_.Find(domain))->ledger().view()->head;
  }

  std::function<bool()> gone_ = [] { return true; };
  Caller caller_ = Caller::Trusted();
  const std::unique_ptr<storage::Catalog> catalog_ = storage::MakeMemoryCatalog();
  const std::unique_ptr<Domains> domains_ = Domains::Open(*catalog_, Surroundings::Real()).value();
  Hub patient_{*domains_, Caller::Trusted()};
  Hub hasty_{*domains_, caller_};
};

TEST_F(CancellationTest, AWriteOrDecisionDoesNotStart) {
  ASSERT_EQ(Run(Incorporate, patient_, Pairs(0, 1)), "OK");
  EXPECT_EQ(Run(Incorporate, hasty_, Pairs(1, 1)), kGone);
  v1::EndRecordRequest end;
  end.set_ref("crm:0");
  EXPECT_EQ(Run(EndRecord, hasty_, end), kGone);
  EXPECT_EQ(Stored().active_records, 1);
}

TEST_F(CancellationTest, ReadsStop) {
  Fill(1000);
  QueryCache cache;
  v1::QueryRecordsRequest sorted;
  sorted.set_domain("d");
  sorted.set_order_by("name");
  v1::QueryRecordsResponse page;
  EXPECT_EQ(Words(QueryRecords(hasty_, cache, sorted, page)), kGone);

  v1::IncorporateRequest versions = Pairs(0, 1000);
  for (v1::Entity& entity : *versions.mutable_entities()) entity.set_id("0");
  ASSERT_EQ(Run(Incorporate, patient_, versions), "OK");
  v1::GetRecordRequest replayed;
  replayed.set_ref("crm:0");
  replayed.set_ended(true);
  EXPECT_EQ(Run(GetRecord, hasty_, replayed), kGone);
}

TEST_F(CancellationTest, RematchKeepsItsCommittedStepsAndCanBeRunAgain) {
  Fill(6000);
  ASSERT_EQ(Run(ApplyModel, patient_,
                ModelRequest("{domain: d, sources: [crm], fields: {name: text, n: text},"
                             " match: {rules: [{exact: [name]}]}}")),
            "OK");
  gone_ = [this] { return Stored().active_records < 6000; };
  EXPECT_EQ(Run(Rematch, hasty_, v1::RematchRequest()), kGone);
  EXPECT_THAT(Stored().active_records, AllOf(testing::Gt(3000), testing::Lt(6000)));
  EXPECT_EQ(Run(Rematch, patient_, v1::RematchRequest()), "OK");
  EXPECT_EQ(Stored().active_records, 3000);
}

TEST_F(CancellationTest, ResolvingInBulkStopsAfterAStep) {
  Fill(3000, "unknown");
  v1::BulkResolveQuarantineRequest request;
  request.mutable_filter()->set_cause(v1::CAUSE_UNKNOWN_FIELD);
  request.mutable_resolution()->set_action(v1::QUARANTINE_ACTION_REJECT);
  GoAfter(1);
  EXPECT_EQ(Run(BulkResolveQuarantine, hasty_, request), kGone);
  EXPECT_EQ(Stored().quarantined, 1000);
}

TEST_F(CancellationTest, AChangeOfModelStopsBeforeItsIntentAndNeverAfter) {
  Fill(3000, "n");
  const auto request =
      ModelRequest("{domain: d, sources: [crm], fields: {name: text, n: integer}}");
  int checks = 1;  // The first is before the job starts.
  for (GoAfter(checks); Run(ApplyModel, hasty_, request) == kGone; GoAfter(checks += 3)) {
    ASSERT_EQ(Stored().model_version, 1);
    // An intent that was left in the store would make this commit fail.
    ASSERT_EQ(Run(Incorporate, patient_, Pairs(-checks, 1)), "OK");
  }
  EXPECT_GT(checks, 1);
  EXPECT_EQ(Stored().model_version, 2);
  EXPECT_FALSE(Stored().migration);
}

TEST_F(CancellationTest, WhatWaitedForACommittedWriteStillGoesIn) {
  ASSERT_EQ(Run(ApplyModel, patient_,
                ModelRequest("{domain: e, sources: [crm], fields: {p: {type: reference, to: d}}}")),
            "OK");
  v1::IncorporateRequest referrer = Pairs(0, 1);
  referrer.set_domain("e");
  *referrer.mutable_entities(0)->mutable_fields() = ValuesFrom("{'p': '7'}");
  ASSERT_EQ(Run(Incorporate, patient_, referrer), "OK");
  ASSERT_EQ(Stored("e").waiting, 1);
  GoAfter(1);
  EXPECT_EQ(Run(Incorporate, hasty_, Pairs(7, 1)), "OK");
  EXPECT_EQ(Stored("e").active_records, 1);
}

TEST_F(CancellationTest, AnErasureThatHasBegunIsFinished) {
  ASSERT_EQ(Run(Incorporate, patient_, Pairs(0, 1)), "OK");
  v1::EraseRequest erase;
  erase.add_refs("crm:0");
  GoAfter(1);
  EXPECT_EQ(Run(Erase, hasty_, erase), "OK");
  EXPECT_EQ(Stored().active_records, 0);
  EXPECT_FALSE(Stored().owes_purge);
}

TEST_F(CancellationTest, LearningStops) {
  ASSERT_EQ(Run(Incorporate, patient_, Pairs(0, 100)), "OK");
  v1::TrainRequest train;
  train.set_dry_run(true);
  EXPECT_EQ(Run(Train, hasty_, train), kGone);

  bool sent = false;
  const auto receive = [&](auto& request) {
    request.mutable_rows()->set_domain("d");
    *request.mutable_rows()->mutable_entities() = Pairs(0, 100).entities();
    return sent = !sent;
  };
  v1::SuggestResponse suggested;
  EXPECT_EQ(Words(Suggest(caller_, receive, suggested)), kGone);
  EXPECT_EQ(Words(Dedupe(caller_, receive, [](const auto&) { return absl::InternalError(""); })),
            kGone);
}

TEST(Cancellation, ACallThatIsCancelledInTheQueueWritesNothingAndSparesItsNeighbours) {
  std::atomic<bool> stall = false;
  absl::Notification stalled;
  absl::Notification resume;
  ServerOptions options{.listen = "127.0.0.1:0"};
  options.surroundings.clock = [&] {  // The writer asks for the time.
    if (stall.exchange(false)) {
      stalled.Notify();
      resume.WaitForNotification();
    }
    return absl::Now();
  };
  const auto catalog = storage::MakeMemoryCatalog();
  const auto server = Server::Start(*catalog, options).value();
  grpc::ChannelArguments direct;
  direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto channel =
      grpc::CreateCustomChannel(server->address(), grpc::InsecureChannelCredentials(), direct);
  const client::Connection hub(channel);
  ASSERT_TRUE(hub.Call<v1::ApplyModelResponse>(ModelRequest(kLooseModel)).ok());
  // Answered after all that was sent before it on the connection has been received.
  const auto records = [&] {
    return hub.Call<v1::ListModelsResponse>(v1::ListModelsRequest()).value().domains(0).records();
  };
  const auto write = [&](int id) { return hub.Call<v1::IncorporateResponse>(Pairs(id, 1)).ok(); };

  stall = true;
  auto first = std::async(std::launch::async, write, 0);
  stalled.WaitForNotification();
  const auto stub = v1::HubService::NewStub(channel);
  const v1::IncorporateRequest request = Pairs(1, 1);
  v1::IncorporateResponse response;
  grpc::ClientContext context;
  absl::Notification ended;
  stub->async()->Incorporate(&context, &request, &response,
                             [&](const grpc::Status&) { ended.Notify(); });
  EXPECT_EQ(records(), 0);
  context.TryCancel();
  ended.WaitForNotification();
  EXPECT_EQ(records(), 0);
  resume.Notify();
  EXPECT_TRUE(first.get());
  EXPECT_TRUE(write(2));
  EXPECT_EQ(records(), 2);
}

}  // namespace
}  // namespace ingot
