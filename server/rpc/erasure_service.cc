#include "base/status_macros.h"
#include "ingot/v1/erasure_service.grpc.pb.h"
#include "server/erasure/dossier.h"
#include "server/erasure/erase.h"
#include "server/erasure/prune.h"
#include "server/rpc/service.h"
#include "server/rpc/services.h"
#include "server/rpc/whole.h"

namespace ingot {
namespace {

class ErasureService final : public Backed<v1::ErasureService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(Unblock)
  INGOT_UNARY(GetDossier)
  INGOT_UNARY(Prune)

  grpc::Status Erase(grpc::ServerContext* context, const v1::EraseRequest* request,
                     v1::EraseResponse* response) override {
    return Serve(
        backend_, *context, *request,
        [&](Hub& hub) -> absl::Status {
          RETURN_IF_ERROR(CheckNodeIsWhole(backend_));
          if (backend_.domains.unopened().empty()) return ::ingot::Erase(hub, *request, *response);
          return absl::FailedPreconditionError(
              "a domain did not open, and an erasure could not reach what it holds; `ingot verify` "
              "names it");
        },
        {response});
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeErasureService(Backend& backend) {
  return std::make_unique<ErasureService>(backend);
}

}  // namespace ingot
