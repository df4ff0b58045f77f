// The gRPC services over a hub. They translate, and hold no rules of their own.
#pragma once

#include <grpcpp/impl/codegen/service_type.h>

#include <memory>
#include <vector>

#include "server/rpc/backend.h"

namespace ingot {

// `backend` must outlive them.
std::vector<std::unique_ptr<grpc::Service>> MakeServices(Backend& backend);

}  // namespace ingot
