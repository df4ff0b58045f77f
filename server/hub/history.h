// A record's versions, read back from the log. Each is shown under the model of its day.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "ingot/v1/record.pb.h"
#include "server/hub/hub.h"
#include "server/hub/presenter.h"
#include "server/ledger/transaction.h"

namespace ingot {

// One entry of the log. `before` is what its record showed until then, under the model of `was`;
// `now` has the entry's own model.
void ShowChange(const Transaction& txn, const LogEntry& entry, const Golden& before,
                const Presenter& was, const Presenter& now, v1::Change& change);

// Visits a record's versions, oldest first, up to the one at the sequence `last`.
absl::Status ForEachChange(Hub& hub, Transaction& txn, uint64_t last,
                           absl::FunctionRef<absl::Status(v1::Change&)> visit);

// Adds to `out` the items that were end-dated up to that version, and when those that it still
// has began. Where the ended ones do not all fit one message, it keeps the latest and says how many
// it left out. `golden` is that version, which `presenter` shows.
absl::Status ShowItemTimes(Hub& hub, Transaction& txn, uint64_t last, const Presenter& presenter,
                           const Golden& golden, v1::Record& out);

}  // namespace ingot
