// Reading the feed a page at a time, and waiting for more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

// Each an encoded v1::Event.
using Events = std::vector<std::string>;

// Gives an error once a call that reads on or waits should end.
using CheckCaller = std::function<absl::Status()>;

struct PageLimits {
  size_t events = 0;
  size_t bytes = 0;  // A single event may have more.
};

struct PageEnd {
  uint64_t sequence = 0;     // Every entry up to this is on the page, or is not for it.
  bool caught_up = false;    // Whether that was the domain's sequence.
  bool passed_over = false;  // Whether any entry was not for it.
};

// `sequence` as a place in the feed. `name` is what the request calls it.
absl::StatusOr<uint64_t> CheckSequence(const Transaction& txn, absl::string_view name,
                                       int64_t sequence);

// OutOfRange if pruning has removed any event after the sequence.
absl::Status CheckNotPruned(const Transaction& txn, uint64_t after);

// Whether a channel can have these settings under today's model.
absl::Status CheckSettings(Hub& hub, Transaction& txn, const v1::ChannelSettings& settings);

// The next events after a sequence. It does a bounded amount of work, so a page may be empty short
// of the end. Nothing of the store is held once it returns.
absl::StatusOr<PageEnd> ReadPage(Hub& hub, Domain& domain, const v1::ChannelSettings& settings,
                                 uint64_t after, PageLimits limits, Events& events);

// Returns once the domain is past `sequence`, or after a second.
absl::Status AwaitCommit(Domain& domain, uint64_t sequence);

}  // namespace ingot
