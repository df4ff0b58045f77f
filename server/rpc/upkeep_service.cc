#include "base/status_macros.h"
#include "ingot/v1/upkeep_service.grpc.pb.h"
#include "server/rpc/service.h"
#include "server/rpc/services.h"
#include "server/rpc/whole.h"
#include "server/upkeep/copy.h"
#include "server/upkeep/verify.h"

namespace ingot {
namespace {

class UpkeepService final : public Backed<v1::UpkeepService::Service> {
 public:
  using Backed::Backed;

  grpc::Status Verify(grpc::ServerContext* context, const v1::VerifyRequest* request,
                      v1::VerifyResponse* response) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) -> absl::Status {
      if (request->domain().empty()) RETURN_IF_ERROR(CheckNodeIsWhole(backend_));
      return ::ingot::Verify(hub, backend_.domains, *request, *response);
    });
  }

  grpc::Status ExportStores(grpc::ServerContext* context, const v1::ExportStoresRequest* request,
                            grpc::ServerWriter<v1::ExportStoresResponse>* writer) override {
    return Serve(backend_, *context, *request, [&](Hub&) -> absl::Status {
      RETURN_IF_ERROR(CheckNodeIsWhole(backend_));
      return ::ingot::ExportStores(backend_.domains, SenderTo(*writer));
    });
  }

  grpc::Status ImportStores(grpc::ServerContext* context,
                            grpc::ServerReader<v1::ImportStoresRequest>* reader,
                            v1::ImportStoresResponse* response) override {
    const auto receive = [&](v1::ImportStoresRequest& request) -> absl::StatusOr<bool> {
      return reader->Read(&request);
    };
    return ServeStream<v1::ImportStoresRequest>(*context, [&](Hub&) {
      return ::ingot::ImportStores(backend_.domains, receive, *response);
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeUpkeepService(Backend& backend) {
  return std::make_unique<UpkeepService>(backend);
}

}  // namespace ingot
