// Filters that may name records.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/filter/filter.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Filter::Compile under `schema`, a model of `txn`'s domain. An id or a reference's value stands
// for the record that it leads to now, so compile a filter afresh for each piece of work.
// PermissionDenied if it would tell the caller of a masked value, or of a domain closed to it.
absl::StatusOr<Filter> CompileFilter(Hub& hub, Transaction& txn, const Schema& schema,
                                     absl::string_view text);

struct CompiledTag {
  std::string name;
  Filter filter;

  // As in a query, an end-dated record passes only a filter that asks about its state.
  bool IsOn(const Record& record) const {
    return (record.active() || filter.names_state()) && filter.Matches(record);
  }
};

// The tags of `schema` whose filters the caller may use.
absl::StatusOr<std::vector<CompiledTag>> CompileTags(Hub& hub, Transaction& txn,
                                                     const Schema& schema);

}  // namespace ingot
