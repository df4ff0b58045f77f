#include "server/feed/channels.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/masked.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/feed/channel_store.h"
#include "server/feed/pages.h"
#include "server/hub/presenter.h"
#include "server/ledger/log_scan.h"

namespace ingot {
namespace {

absl::Status CheckChannelName(const std::string& name) {
  const auto fits = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= limits::kNameBytes && absl::c_all_of(name, fits)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("\"", Shorten(name, limits::kNameBytes), "\" cannot name a channel; use up to ",
                   limits::kNameBytes, " letters, digits, -, _ and ."));
}

absl::Status ShowChannel(const Transaction& txn, const StoredChannel& channel, v1::Channel& out) {
  out.set_name(channel.name);
  *out.mutable_settings() = channel.Settings();
  out.set_owner(channel.owner);
  // Another's filter may hold a sensitive value, under a name that its field has since lost.
  if (!channel.filter.empty() && txn.caller().name != channel.owner &&
      !txn.caller().SeesSensitive(txn.schema().domain())) {
    out.mutable_settings()->set_filter(kMaskedText);
  }
  out.set_acknowledged(static_cast<int64_t>(channel.cursor));
  out.set_dead_letters(channel.dead_letters);
  RETURN_IF_ERROR(txn.caller().CheckWaiting());  // Counting may read the whole log.
  ASSIGN_OR_RETURN(const int64_t lag, CountLogEntries(*txn.base().snapshot, channel.cursor));
  out.set_lag(lag);
  ASSIGN_OR_RETURN(const auto oldest, NextLogEntry(*txn.base().snapshot, channel.cursor));
  if (oldest) *out.mutable_lag_start_time() = ShowTime(oldest->time);
  return absl::OkStatus();
}

// Returns whether `channel` is new. If not, it becomes the one that is stored.
absl::StatusOr<bool> AddChannel(Transaction& txn, StoredChannel& channel) {
  ASSIGN_OR_RETURN(const std::vector<StoredChannel> channels, LoadChannels(txn));
  for (const StoredChannel& other : channels) {
    if (other.name != channel.name) continue;
    RETURN_IF_ERROR(AllowUse(txn, other));
    if (other.full != channel.full || other.filter != channel.filter ||
        other.source != channel.source) {
      return absl::AlreadyExistsError(absl::StrCat(
          "the channel \"", other.name, "\" has other settings; delete it, or use another name"));
    }
    channel = other;
    return false;
  }
  if (channels.size() >= limits::kChannels) {
    return absl::FailedPreconditionError(absl::StrCat(
        txn.schema().domain(), " has ", limits::kChannels, " channels, the most; delete one"));
  }
  channel.number = txn.sequence() + 1;
  SaveChannel(txn, channel);
  return true;
}

}  // namespace

absl::Status CreateChannel(Hub& hub, const v1::CreateChannelRequest& request,
                           v1::CreateChannelResponse& response) {
  RETURN_IF_ERROR(CheckChannelName(request.channel()));
  const v1::ChannelSettings& settings = request.settings();
  StoredChannel channel{.name = request.channel(),
                        .full = settings.full(),
                        .filter = std::string(absl::StripAsciiWhitespace(settings.filter())),
                        .source = settings.source(),
                        .owner = hub.caller().name};
  RETURN_IF_ERROR(hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(channel.cursor, CheckSequence(txn, "after", request.after()));
    // One that exists has a cursor of its own, as when a sink starts again.
    if (!LoadChannel(txn, request.channel()).ok())
      RETURN_IF_ERROR(CheckNotPruned(txn, channel.cursor));
    return CheckSettings(hub, txn, settings);
  }));
  RETURN_IF_ERROR(hub.Write(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const bool created, AddChannel(txn, channel));
    response.set_created(created);
    return absl::OkStatus();
  }));
  // Counting the lag can take a while, so the writer does not do it.
  return hub.Read(request.domain(), [&](Transaction& txn) {
    return ShowChannel(txn, channel, *response.mutable_channel());
  });
}

absl::Status ListChannels(Hub& hub, const v1::ListChannelsRequest& request,
                          v1::ListChannelsResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<StoredChannel> channels, LoadChannels(txn));
    for (const StoredChannel& channel : channels) {
      RETURN_IF_ERROR(ShowChannel(txn, channel, *response.add_channels()));
    }
    return absl::OkStatus();
  });
}

absl::Status DeleteChannel(Hub& hub, const v1::DeleteChannelRequest& request,
                           v1::DeleteChannelResponse& /*response*/) {
  return hub.Write(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(StoredChannel channel, LoadChannel(txn, request.channel()));
    return RemoveChannel(txn, std::move(channel));
  });
}

}  // namespace ingot
