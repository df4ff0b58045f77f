// Outlasting a hub that is restarting, or a cluster that is failing over.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::client {

// Whether trying again later, or through another node, may do better.
bool IsOutage(const absl::Status& status);

// Repeats `attempt` with growing pauses, for as long as it meets an outage and `patience` lasts.
// It is told whether it has failed before. An outage that outlasts that is Unavailable.
absl::Status RetryOutages(absl::Duration patience,
                          absl::FunctionRef<absl::Status(bool again)> attempt);

// Gives a request with no id a random one, so that it is safe to repeat.
void EnsureRequestId(v1::IncorporateRequest& request);

}  // namespace ingot::client
