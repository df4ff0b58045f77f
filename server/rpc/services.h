// The gRPC services over a hub. They translate, and hold no rules of their own.
#pragma once

#include <grpcpp/impl/codegen/service_type.h>

#include <memory>
#include <vector>

namespace ingot {

struct Backend;

// `backend` must outlive them.
std::vector<std::unique_ptr<grpc::Service>> MakeServices(Backend& backend);

// Those of them that have a file of their own.
std::unique_ptr<grpc::Service> MakeAccessService(Backend& backend);
std::unique_ptr<grpc::Service> MakeErasureService(Backend& backend);
std::unique_ptr<grpc::Service> MakeClusterService(Backend& backend);
std::unique_ptr<grpc::Service> MakeMonitorService(Backend& backend);
std::unique_ptr<grpc::Service> MakeUpkeepService(Backend& backend);

}  // namespace ingot
