// The IncorporateStream call. It uses gRPC's callback API, since a blocking handler could not
// report a failed batch, or stop, while it waits for a sender that is waiting for it.
#pragma once

#include <grpcpp/support/server_callback.h>

#include "ingot/v1/hub_service.pb.h"
#include "server/rpc/backend.h"

namespace ingot {

using IncorporateReactor =
    grpc::ServerBidiReactor<v1::IncorporateStreamRequest, v1::IncorporateStreamResponse>;

// Reads and converts each batch while those before it are written, and answers in order. A sender
// that runs ahead is not read until there is room. When the server stops, the batches that were
// taken are answered first. The reactor deletes itself.
IncorporateReactor* StartIncorporateStream(Backend& backend, grpc::CallbackServerContext& context);

}  // namespace ingot
