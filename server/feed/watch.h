// The feed as a stream. A watcher reads the log like any reader, so writers know nothing of it, and
// one that stalls holds a single message.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/feed/pages.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status Watch(Hub& hub, const v1::WatchRequest& request, const CheckCaller& check_caller,
                   absl::FunctionRef<absl::Status(const v1::WatchResponse&)> send);

}  // namespace ingot
