#include "ingot/v1/cluster_service.grpc.pb.h"
#include "server/cluster/node.h"
#include "server/rpc/service.h"
#include "server/rpc/services.h"

namespace ingot {
namespace {

using Positions = google::protobuf::RepeatedPtrField<v1::DomainPosition>;

void AddPosition(const Hub& hub, const std::string& domain, uint64_t sequence, Positions& out) {
  if (hub.caller().In(domain).role == Role::kNone) return;
  v1::DomainPosition& position = *out.Add();
  position.set_domain(domain);
  position.set_sequence(static_cast<int64_t>(sequence));
}

void ShowLoneNode(const Hub& hub, v1::Node& out) {
  out.set_up(true);
  out.set_answered(true);
  for (Domain* domain : hub.domains()) {
    const std::shared_ptr<const View> view = domain->ledger().view();
    AddPosition(hub, view->model->schema->domain(), view->snapshot->sequence(),
                *out.mutable_domains());
  }
}

void ShowCluster(const Hub& hub, const cluster::Node& self, v1::GetStatusResponse& response) {
  response.set_shared(true);
  const auto standing = self.standing();
  std::map<int64_t, Positions*> owned;
  for (const cluster::NodeRow& node : standing->roll.nodes) {
    v1::Node& out = *response.add_nodes();
    out.set_address(node.address);
    out.set_up(node.is_live);
    out.set_answered(node.id == self.id());
    if (node.is_live) owned[node.id] = out.mutable_domains();
  }
  for (const cluster::StoreRow& store : standing->roll.stores) {
    if (store.published == 0) continue;
    const auto owner = owned.find(store.owner);
    AddPosition(hub, store.name, store.published,
                owner == owned.end() ? *response.mutable_unowned() : *owner->second);
  }
}

class ClusterService final : public Backed<v1::ClusterService::Service> {
 public:
  using Backed::Backed;

  grpc::Status GetStatus(grpc::ServerContext* context, const v1::GetStatusRequest* request,
                         v1::GetStatusResponse* response) override {
    return Serve(backend_, *context, *request, [&](Hub& hub) {
      backend_.node == nullptr ? ShowLoneNode(hub, *response->add_nodes())
                               : ShowCluster(hub, *backend_.node, *response);
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeClusterService(Backend& backend) {
  return std::make_unique<ClusterService>(backend);
}

}  // namespace ingot
