// Removing what is older than a model's `keep`.
#pragma once

#include <thread>

#include "absl/status/status.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "ingot/v1/erasure_service.pb.h"
#include "server/hub/domains.h"
#include "server/hub/hub.h"
#include "server/monitor/log.h"

namespace ingot {

absl::Status Prune(Hub& hub, const v1::PruneRequest& request, v1::PruneResponse& response);

// Prunes each domain whose model has `keep`, and finishes erasures that failed, from a thread of
// its own for as long as it lives.
class Pruner {
 public:
  // `domains` must outlive it.
  Pruner(Domains& domains, const Log& log, absl::Duration period = absl::Hours(1));
  ~Pruner();

 private:
  void Run(Domains& domains, const Log& log, absl::Duration period);

  absl::Notification stopping_;
  std::thread thread_;
};

}  // namespace ingot
