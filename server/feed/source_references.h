// References as one source knows them.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Puts in the place of each record id that `event` refers to the id that `source` would send for
// it. Those for which it has none stay, and are listed. The event follows today's model.
absl::Status UseSourcesOwnIds(Hub& hub, Transaction& txn, const std::string& source,
                              v1::Event& event);

}  // namespace ingot
