#include "server/feed/watch.h"

#include <chrono>
#include <cstdint>
#include <utility>

#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/record_encoder.h"

namespace ingot {
namespace {

constexpr std::chrono::seconds kMarkInterval(1);
// Messages start small and double, since a caller that wants one page hangs up once it has that.
constexpr PageLimits kFirstWatchMessage = {limits::kDefaultPageSize + 1, limits::kStreamBytes};

}  // namespace

absl::Status Watch(Hub& hub, const v1::WatchRequest& request, const CheckCaller& check_caller,
                   absl::FunctionRef<absl::Status(const v1::WatchResponse&)> send) {
  ASSIGN_OR_RETURN(Domain * domain, hub.Find(request.domain()));
  RETURN_IF_ERROR(hub.Read(request.domain(), [&](Transaction& txn) {
    return CheckSequence(txn, "after", request.after()).status();
  }));
  v1::ChannelSettings settings;
  settings.set_full(request.full());

  PageLimits room = kFirstWatchMessage;
  std::chrono::steady_clock::time_point mark_due;
  for (uint64_t after = request.after();;) {
    RETURN_IF_ERROR(check_caller());
    Events events;
    ASSIGN_OR_RETURN(const PageEnd end, ReadPage(hub, *domain, settings, after, room, events));
    if (events.size() >= room.events) room.events *= 2;
    after = end.sequence;
    if (!events.empty() || std::chrono::steady_clock::now() >= mark_due) {
      v1::WatchResponse message;
      for (std::string& event : events) {
        AddEncoded(message, v1::WatchResponse::kEventsFieldNumber, std::move(event));
      }
      message.set_sequence(static_cast<int64_t>(after));
      message.set_caught_up(end.caught_up);
      RETURN_IF_ERROR(send(message));
      mark_due = std::chrono::steady_clock::now() + kMarkInterval;
    }
    if (!end.caught_up) continue;
    if (!request.follow()) return absl::OkStatus();
    RETURN_IF_ERROR(AwaitCommit(*domain, after));
  }
}

}  // namespace ingot
