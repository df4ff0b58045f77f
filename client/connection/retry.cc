#include "client/connection/retry.h"

#include <algorithm>
#include <random>

#include "absl/random/random.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"

namespace ingot::client {
namespace {

constexpr absl::Duration kFirstPause = absl::Milliseconds(50);
constexpr absl::Duration kLongestPause = absl::Seconds(2);

}  // namespace

// gRPC cancels the calls that reach a server while it shuts down.
bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

absl::Status RetryOutages(absl::Duration patience,
                          absl::FunctionRef<absl::Status(bool again)> attempt) {
  absl::Status status = attempt(false);
  if (!IsOutage(status)) return status;

  const absl::Time deadline = absl::Now() + patience;
  absl::BitGen jitter;  // Keeps the clients of one hub from all coming back at once.
  for (absl::Duration pause = kFirstPause; IsOutage(status) && absl::Now() < deadline;
       pause = std::min(2 * pause, kLongestPause)) {
    absl::SleepFor(std::min(pause * absl::Uniform(jitter, 0.5, 1.0), deadline - absl::Now()));
    status = attempt(true);
  }
  return IsOutage(status) ? absl::UnavailableError(status.message()) : status;
}

// The bits come from the system each time, so forked processes do not share them.
void EnsureRequestId(v1::IncorporateRequest& request) {
  if (!request.request_id().empty()) return;
  std::random_device bits;
  request.set_request_id(absl::StrFormat("%08x%08x%08x%08x", bits(), bits(), bits(), bits()));
}

}  // namespace ingot::client
