// Names for requests whose callers gave them none.
#pragma once

#include <random>

#include "absl/strings/str_format.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::client {

// The bits come from the system each time, so forked processes do not share them.
inline void EnsureRequestId(v1::IncorporateRequest& request) {
  if (!request.request_id().empty()) return;
  std::random_device bits;
  request.set_request_id(absl::StrFormat("%08x%08x%08x%08x", bits(), bits(), bits(), bits()));
}

}  // namespace ingot::client
