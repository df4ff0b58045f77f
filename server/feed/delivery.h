// What a channel's consumer does: fetching, acknowledging, and giving up on an event.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/feed/channel_store.h"
#include "server/feed/pages.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status FetchEvents(Hub& hub, const v1::FetchEventsRequest& request,
                         const CheckCaller& check_caller, v1::FetchEventsResponse& response);
absl::Status AcknowledgeEvents(Hub& hub, const v1::AcknowledgeEventsRequest& request,
                               v1::AcknowledgeEventsResponse& response);
absl::Status ListDeadLetters(Hub& hub, const v1::ListDeadLettersRequest& request,
                             v1::ListDeadLettersResponse& response);
absl::Status ClearDeadLetters(Hub& hub, const v1::ClearDeadLettersRequest& request,
                              v1::ClearDeadLettersResponse& response);

void ShowLetter(const Transaction& txn, const StoredLetter& letter, v1::DeadLetter& out);

}  // namespace ingot
