#include "ingot/v1/erasure_service.grpc.pb.h"
#include "server/erasure/dossier.h"
#include "server/erasure/erase.h"
#include "server/erasure/prune.h"
#include "server/rpc/service.h"
#include "server/rpc/services.h"

namespace ingot {
namespace {

class ErasureService final : public Backed<v1::ErasureService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(Erase)
  INGOT_UNARY(Unblock)
  INGOT_UNARY(GetDossier)
  INGOT_UNARY(Prune)
};

}  // namespace

std::unique_ptr<grpc::Service> MakeErasureService(Backend& backend) {
  return std::make_unique<ErasureService>(backend);
}

}  // namespace ingot
