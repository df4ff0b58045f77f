// Making, listing and removing channels.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status CreateChannel(Hub& hub, const v1::CreateChannelRequest& request,
                           v1::CreateChannelResponse& response);
absl::Status ListChannels(Hub& hub, const v1::ListChannelsRequest& request,
                          v1::ListChannelsResponse& response);
absl::Status DeleteChannel(Hub& hub, const v1::DeleteChannelRequest& request,
                           v1::DeleteChannelResponse& response);

}  // namespace ingot
