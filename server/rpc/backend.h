// What the gRPC services share with the server that runs them.
#pragma once

#include <grpcpp/support/status.h>

#include <functional>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "base/limits.h"
#include "base/text.h"
#include "server/hub/hub.h"

namespace ingot {

struct Backend {
  // The last step of each call.
  grpc::Status Answer(const absl::Status& status) const {
    if (status.ok()) return grpc::Status::OK;
    after_failure();
    // A status travels in a header, escaped to up to three times its size. Past 8 KB, gRPC puts
    // RESOURCE_EXHAUSTED in its place.
    return {static_cast<grpc::StatusCode>(status.code()),
            Shorten(status.message(), 2 * limits::kKiB)};
  }

  Hub& hub;
  // A call may fail because the hub can no longer write, which its health should then show.
  std::function<void()> after_failure;

  // Also guards the state of each stream of writes, so that all wake when the server stops.
  absl::Mutex mutex;
  bool stopping ABSL_GUARDED_BY(mutex) = false;
  size_t write_streams ABSL_GUARDED_BY(mutex) = 0;
};

}  // namespace ingot
