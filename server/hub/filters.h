// Filters that may name records.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/filter/filter.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Filter::Compile under `schema`, a model of `txn`'s domain. An id or a reference's value stands
// for the record that it leads to now, so compile a filter afresh for each piece of work.
absl::StatusOr<Filter> CompileFilter(Hub& hub, Transaction& txn, const Schema& schema,
                                     absl::string_view text);

}  // namespace ingot
