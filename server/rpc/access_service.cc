#include "ingot/v1/access_service.grpc.pb.h"
#include "server/rpc/service.h"
#include "server/rpc/services.h"

namespace ingot {
namespace {

absl::Status GetCaller(Hub& hub, const v1::GetCallerRequest&, v1::GetCallerResponse& response) {
  const Caller& caller = hub.caller();
  response.set_needs_token(!caller.name.empty() || caller.grants.empty());
  response.set_name(caller.name);
  for (const Grant& grant : caller.grants) ShowGrant(grant, *response.add_grants());
  return absl::OkStatus();
}

class AccessService final : public Backed<v1::AccessService::Service> {
 public:
  using Backed::Backed;

  INGOT_UNARY(GetCaller)

  grpc::Status CreateToken(grpc::ServerContext* context, const v1::CreateTokenRequest* request,
                           v1::CreateTokenResponse* response) override {
    return Serve(backend_, *context, *request,
                 [&](Hub&) { return backend_.tokens.Create(*request, *response); });
  }

  grpc::Status ListTokens(grpc::ServerContext* context, const v1::ListTokensRequest* request,
                          v1::ListTokensResponse* response) override {
    return Serve(backend_, *context, *request,
                 [&](Hub&) { return backend_.tokens.List(*response); });
  }

  grpc::Status RevokeToken(grpc::ServerContext* context, const v1::RevokeTokenRequest* request,
                           v1::RevokeTokenResponse*) override {
    return Serve(backend_, *context, *request,
                 [&](Hub&) { return backend_.tokens.Revoke(request->name()); });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeAccessService(Backend& backend) {
  return std::make_unique<AccessService>(backend);
}

}  // namespace ingot
