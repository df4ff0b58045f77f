// How long work stops once nobody waits for it.
#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/learn/runner.h"
#include "server/ledger/caller.h"

namespace ingot {

// Asks now and then whether the caller still waits, since asking costs more than a small step.
class Patience {
 public:
  // `caller` must outlive it.
  explicit Patience(const Caller& caller) : caller_(caller) {}

  // Before each step, with its size if that is known. An error once the caller has gone.
  absl::Status Step(size_t bytes = 0) {
    spent_ += kBytesPerStep + bytes;
    if (spent_ < kBytesPerCheck) return absl::OkStatus();
    spent_ = 0;
    return caller_.CheckWaiting();
  }

 private:
  static constexpr size_t kBytesPerStep = 1024;
  static constexpr size_t kBytesPerCheck = 256 * kBytesPerStep;

  const Caller& caller_;
  size_t spent_ = 0;
};

// Lends `work` a runner on all of the machine's cores. Once the caller has gone, the runner starts
// no more tasks, and `work` is abandoned where it stands: it must change nothing that outlives it.
absl::Status LearnWhileAwaited(const Caller& caller,
                               absl::FunctionRef<absl::Status(const learn::Runner&)> work);

}  // namespace ingot
