#include "server/rpc/services.h"

#include "ingot/v1/feed_service.grpc.pb.h"
#include "ingot/v1/hub_service.grpc.pb.h"
#include "ingot/v1/learning_service.grpc.pb.h"
#include "ingot/v1/query_service.grpc.pb.h"
#include "ingot/v1/queue_service.grpc.pb.h"
#include "ingot/v1/steward_service.grpc.pb.h"
#include "server/dedupe/dedupe.h"
#include "server/feed/channels.h"
#include "server/feed/delivery.h"
#include "server/feed/watch.h"
#include "server/hub/intake.h"
#include "server/hub/models.h"
#include "server/hub/reads.h"
#include "server/query/export.h"
#include "server/query/query.h"
#include "server/query/stats.h"
#include "server/query/versions.h"
#include "server/rpc/incorporate_stream.h"
#include "server/rpc/service.h"
#include "server/rpc/waiting_calls.h"
#include "server/steward/compare.h"
#include "server/steward/edit.h"
#include "server/steward/explain.h"
#include "server/steward/hierarchy.h"
#include "server/steward/lifecycle.h"
#include "server/steward/merging.h"
#include "server/steward/quarantine_queue.h"
#include "server/steward/rematch.h"
#include "server/steward/review_queue.h"
#include "server/steward/train.h"

namespace ingot {
namespace {

template <class Reader>
auto ReceiverFrom(const grpc::ServerContext& context, Reader& reader) {
  return [&context, &reader](auto& message) -> absl::StatusOr<bool> {
    if (reader.Read(&message)) return true;
    if (context.IsCancelled()) return absl::CancelledError();
    // gRPC reports a message that it cannot parse as the end of the stream.
    if (message.has_rows())
      return absl::InvalidArgumentError("rows cannot be parsed; is all their text UTF-8?");
    return false;
  };
}

class HubService final
    : public Backed<v1::HubService::WithCallbackMethod_IncorporateStream<v1::HubService::Service>> {
 public:
  using Backed::Backed;
  using Backed::IncorporateStream;

  INGOT_UNARY(ApplyModel)
  INGOT_UNARY(GetModel)
  INGOT_UNARY(ListModels)
  INGOT_UNARY(GetRecord)
  INGOT_UNARY(BatchGetRecords)
  INGOT_UNARY(ListRecords)
  INGOT_STREAMING(GetHistory)

  grpc::Status ExportRecords(grpc::ServerContext* context, const v1::ExportRecordsRequest* request,
                             grpc::ServerWriter<v1::ExportRecordsResponse>* writer) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) {
      return ::ingot::ExportRecords(hub, backend_.queries, *request, SenderTo(*writer));
    });
  }

  grpc::Status Incorporate(grpc::ServerContext* context, const v1::IncorporateRequest* request,
                           v1::IncorporateResponse* response) override {
    return Serve(backend_, *context, *request,
                 [&](Hub& hub) {
                   absl::Status status = ::ingot::Incorporate(hub, *request, *response);
                   if (status.ok()) backend_.metrics.CountOutcomes(*request, *response);
                   return status;
                 },
                 {response});
  }

  IncorporateReactor* IncorporateStream(grpc::CallbackServerContext* context) override {
    return StartIncorporateStream(backend_, *context);
  }
};

class QueryService final : public Backed<v1::QueryService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(DiffRecord)

  grpc::Status GetStats(grpc::ServerContext* context, const v1::GetStatsRequest* request,
                        v1::GetStatsResponse* response) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) {
      return ::ingot::GetStats(hub, backend_.queries, *request, *response);
    });
  }

  grpc::Status QueryRecords(grpc::ServerContext* context, const v1::QueryRecordsRequest* request,
                            v1::QueryRecordsResponse* response) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) {
      return ::ingot::QueryRecords(hub, backend_.queries, *request, *response);
    });
  }

  grpc::Status SearchRecords(grpc::ServerContext* context, const v1::SearchRecordsRequest* request,
                             v1::SearchRecordsResponse* response) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) {
      return ::ingot::SearchRecords(hub, backend_.queries, *request, *response);
    });
  }
};

class StewardService final : public Backed<v1::StewardService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(Match)
  INGOT_UNARY(Explain)
  INGOT_UNARY(CompareRecords)
  INGOT_UNARY(Edit)
  INGOT_UNARY(Merge)
  INGOT_UNARY(Unmerge)
  INGOT_UNARY(Unlink)
  INGOT_UNARY(EndRecord)
  INGOT_UNARY(RestoreRecord)
  INGOT_UNARY(Rekey)
  INGOT_UNARY(Rematch)
  INGOT_UNARY(ListReferrers)
  INGOT_UNARY(WalkHierarchy)
};

class QueueService final : public Backed<v1::QueueService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(ListQuarantine)
  INGOT_UNARY(CountQuarantine)
  INGOT_UNARY(GetQuarantine)
  INGOT_UNARY(ResolveQuarantine)
  INGOT_UNARY(BulkResolveQuarantine)
  INGOT_UNARY(ListReviews)
  INGOT_UNARY(GetReview)
  INGOT_UNARY(ResolveReview)
  INGOT_UNARY(UndoReview)
};

class FeedService final : public Backed<v1::FeedService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(CreateChannel)
  INGOT_UNARY(ListChannels)
  INGOT_UNARY(DeleteChannel)
  INGOT_UNARY(AcknowledgeEvents)
  INGOT_UNARY(ListDeadLetters)
  INGOT_UNARY(ClearDeadLetters)

  grpc::Status Watch(grpc::ServerContext* context, const v1::WatchRequest* request,
                     grpc::ServerWriter<v1::WatchResponse>* writer) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) {
      return waiting_.Run(
          *context, [&] { return ::ingot::Watch(hub, *request, CheckOf(hub), SenderTo(*writer)); });
    });
  }

  grpc::Status FetchEvents(grpc::ServerContext* context, const v1::FetchEventsRequest* request,
                           v1::FetchEventsResponse* response) override {
    return Serve(backend_, *context, *request,
                 [&](Hub& hub) {
                   const auto fetch = [&] {
                     return ::ingot::FetchEvents(hub, *request, CheckOf(hub), *response);
                   };
                   const bool waits =
                       request->wait().seconds() != 0 || request->wait().nanos() != 0;
                   return waits ? waiting_.Run(*context, fetch) : fetch();
                 },
                 {response});
  }

 private:
  CheckCaller CheckOf(const Hub& hub) const {
    return [this, &hub] { return waiting_.Check(hub.caller()); };
  }

  WaitingCalls waiting_{backend_};
};

class LearningService final : public Backed<v1::LearningService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(Train)

  grpc::Status Suggest(grpc::ServerContext* context, grpc::ServerReader<v1::SuggestRequest>* reader,
                       v1::SuggestResponse* response) override {
    return ServeStream<v1::SuggestRequest>(*context, [&](Hub& hub) {
      return ::ingot::Suggest(hub.caller(), ReceiverFrom(*context, *reader), *response);
    });
  }

  grpc::Status Dedupe(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::DedupeResponse, v1::DedupeRequest>* stream) override {
    return ServeStream<v1::DedupeRequest>(*context, [&](Hub& hub) {
      return ::ingot::Dedupe(hub.caller(), ReceiverFrom(*context, *stream), SenderTo(*stream));
    });
  }
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> MakeServices(Backend& backend) {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(std::make_unique<HubService>(backend));
  services.push_back(std::make_unique<QueryService>(backend));
  services.push_back(std::make_unique<StewardService>(backend));
  services.push_back(std::make_unique<QueueService>(backend));
  services.push_back(std::make_unique<FeedService>(backend));
  services.push_back(std::make_unique<LearningService>(backend));
  services.push_back(MakeAccessService(backend));
  services.push_back(MakeErasureService(backend));
  services.push_back(MakeClusterService(backend));
  services.push_back(MakeMonitorService(backend));
  services.push_back(MakeUpkeepService(backend));
  return services;
}

}  // namespace ingot
