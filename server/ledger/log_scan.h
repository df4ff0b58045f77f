// The log in commit order. A commit with no entry takes a sequence too, so sequences have gaps.
// Erasing and pruning leave more, as empty entries that these functions pass over.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/ledger/log.h"
#include "storage/store.h"

namespace ingot {

// Visits the entries after a sequence, until `visit` gives false or an error.
absl::Status ScanLog(const storage::Snapshot& snapshot, uint64_t after,
                     absl::FunctionRef<absl::StatusOr<bool>(const LogEntry&)> visit);

// The first entry after a sequence, if there is one.
absl::StatusOr<std::optional<LogEntry>> NextLogEntry(const storage::Snapshot& snapshot,
                                                     uint64_t after);

// How many entries come after a sequence. Reads their blocks, but decodes none of them.
absl::StatusOr<int64_t> CountLogEntries(const storage::Snapshot& snapshot, uint64_t after);

}  // namespace ingot
