// SIGTERM and Ctrl-C, for a command that finishes what it is doing before it stops.
#pragma once

#include <csignal>

#include "absl/time/time.h"

namespace ingot::cli {

// Make it before any thread. Threads inherit the mask, so none is ever stopped by these.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // Waits up to `patience`, and says whether one has come, now or earlier.
  bool Await(absl::Duration patience) {
    const timespec wait = absl::ToTimespec(patience);
    received_ = received_ || sigtimedwait(&signals_, nullptr, &wait) > 0;
    return received_;
  }

  void Await() {
    while (!Await(absl::Hours(24))) {
    }
  }

 private:
  sigset_t signals_{};
  bool received_ = false;
};

}  // namespace ingot::cli
