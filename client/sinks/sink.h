// Pushes a channel to another system: in order, and each event at least once.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "client/connection/connection.h"
#include "client/sinks/config.h"

namespace ingot::sinks {

struct RunOptions {
  bool once = false;  // Stops when it has caught up.
  // Waits this long. False, at once, if the sink is to stop.
  std::function<bool(absl::Duration)> pause;
  std::function<void(absl::string_view)> log;
};

struct Tally {
  int64_t delivered = 0;
  int64_t dead_letters = 0;
};

// Makes the channel if it is new. However it ends, an event is acknowledged only once it is
// delivered or a dead letter, so the next run goes on from there.
absl::StatusOr<Tally> RunSink(const client::Connection& hub, const Config& config,
                              const RunOptions& options);

}  // namespace ingot::sinks
