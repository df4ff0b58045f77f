// What a server counts, for Prometheus. Labels are names of RPCs, domains and channels only.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/access/policy.h"
#include "server/hub/hub.h"

namespace ingot {

// Thread-safe.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // `policy` is one of Policies().
  void CountCall(const Policy& policy, absl::StatusCode code, std::chrono::duration<double> took);
  // For a batch that was taken in.
  void CountOutcomes(const v1::IncorporateRequest& batch, const v1::IncorporateResponse& answer);

  // The counts so far, and the domains as they are now.
  absl::StatusOr<std::string> Text(Hub& hub) const;

 private:
  struct Counts;
  std::unique_ptr<Counts> counts_;
};

}  // namespace ingot
