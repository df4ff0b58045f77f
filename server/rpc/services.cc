#include "server/rpc/services.h"

#include "ingot/v1/hub_service.grpc.pb.h"
#include "server/hub/intake.h"
#include "server/hub/models.h"
#include "server/hub/reads.h"
#include "server/rpc/incorporate_stream.h"

// Each RPC is the hub's function of the same name.
#define INGOT_UNARY(Name)                                                     \
  grpc::Status Name(grpc::ServerContext*, const v1::Name##Request* request,   \
                    v1::Name##Response* response) override {                  \
    return backend_.Answer(::ingot::Name(backend_.hub, *request, *response)); \
  }

#define INGOT_STREAMING(Name)                                                    \
  grpc::Status Name(grpc::ServerContext*, const v1::Name##Request* request,      \
                    grpc::ServerWriter<v1::Name##Response>* writer) override {   \
    const auto send = [&](const v1::Name##Response& message) {                   \
      return writer->Write(message) ? absl::OkStatus() : absl::CancelledError(); \
    };                                                                           \
    return backend_.Answer(::ingot::Name(backend_.hub, *request, send));         \
  }

namespace ingot {
namespace {

template <class Generated>
class Backed : public Generated {
 public:
  explicit Backed(Backend& backend) : backend_(backend) {}

 protected:
  Backend& backend_;
};

class HubService final
    : public Backed<v1::HubService::WithCallbackMethod_IncorporateStream<v1::HubService::Service>> {
 public:
  using Backed::Backed;
  using Backed::IncorporateStream;

  INGOT_UNARY(ApplyModel)
  INGOT_UNARY(GetModel)
  INGOT_UNARY(ListModels)
  INGOT_UNARY(Incorporate)
  INGOT_UNARY(GetRecord)
  INGOT_UNARY(BatchGetRecords)
  INGOT_UNARY(ListRecords)
  INGOT_STREAMING(ExportRecords)
  INGOT_STREAMING(GetHistory)

  IncorporateReactor* IncorporateStream(grpc::CallbackServerContext*) override {
    return StartIncorporateStream(backend_);
  }
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> MakeServices(Backend& backend) {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(std::make_unique<HubService>(backend));
  return services;
}

}  // namespace ingot
