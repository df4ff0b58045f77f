// What a gRPC service is written with. A service translates, and holds no rules of its own.
#pragma once

#include <grpcpp/server_context.h>

#include "absl/status/statusor.h"
#include "server/rpc/backend.h"
#include "server/rpc/call.h"

// Each RPC is the hub's function of the same name: Name(hub, request, response).
#define INGOT_UNARY(Name)                                                                        \
  grpc::Status Name(grpc::ServerContext* context, const v1::Name##Request* request,              \
                    v1::Name##Response* response) override {                                     \
    return Serve(backend_, *context, *request,                                                   \
                 [&](Hub& hub) { return ::ingot::Name(hub, *request, *response); }, {response}); \
  }

// Name(hub, request, send), where `send` takes each response and gives a status.
#define INGOT_STREAMING(Name)                                                               \
  grpc::Status Name(grpc::ServerContext* context, const v1::Name##Request* request,         \
                    grpc::ServerWriter<v1::Name##Response>* writer) override {              \
    v1::Name##Response relayed;                                                             \
    return Serve(backend_, *context, *request,                                              \
                 [&](Hub& hub) { return ::ingot::Name(hub, *request, SenderTo(*writer)); }, \
                 {&relayed, [&] { return SenderTo(*writer)(relayed); }});                   \
  }

namespace ingot {

template <class Generated>
class Backed : public Generated {
 public:
  explicit Backed(Backend& backend) : backend_(backend) {}

 protected:
  // A whole call with a stream of requests, for an RPC whose policy does not depend on them.
  template <class Request>
  grpc::Status ServeStream(grpc::ServerContext& context,
                           absl::FunctionRef<absl::Status(Hub&)> handle) {
    Request blank;
    return Serve(backend_, context, blank, handle);
  }

  Backend& backend_;
};

template <class Writer>
auto SenderTo(Writer& writer) {
  return [&writer](const auto& message) {
    return writer.Write(message) ? absl::OkStatus() : absl::CancelledError();
  };
}

}  // namespace ingot
