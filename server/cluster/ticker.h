// A thread that does one thing over and over.
#pragma once

#include <functional>
#include <thread>
#include <utility>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace ingot::cluster {

class Ticker {
 public:
  // Runs `tick` at once, and then with a pause between runs.
  Ticker(absl::Duration pause, std::function<void()> tick)
      : thread_([this, pause, tick = std::move(tick)] {
          do {
            tick();
          } while (!stopped_.WaitForNotificationWithTimeout(pause));
        }) {}

  // Waits for a run that is under way.
  ~Ticker() {
    stopped_.Notify();
    thread_.join();
  }

 private:
  absl::Notification stopped_;
  std::thread thread_;
};

}  // namespace ingot::cluster
