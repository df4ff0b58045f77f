#include "server/ledger/log_scan.h"

#include <algorithm>
#include <vector>

#include "absl/types/span.h"
#include "base/status_macros.h"
#include "server/ledger/keys.h"
#include "server/ledger/log_codec.h"

namespace ingot {
namespace {

using StoredEntries = absl::Span<const absl::string_view>;

// Visits what each block has after a sequence, with the sequence of the first of that.
absl::Status ScanBlocks(const storage::Snapshot& snapshot, uint64_t after,
                        absl::FunctionRef<absl::StatusOr<bool>(uint64_t, StoredEntries)> visit) {
  std::vector<absl::string_view> entries;
  const auto read = [&](uint64_t last, absl::string_view block) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(Decode(block, entries));
    const size_t count = std::min<uint64_t>(entries.size(), last - after);
    return visit(last - count + 1, absl::MakeConstSpan(entries).last(count));
  };
  absl::StatusOr<bool> more = true;
  RETURN_IF_ERROR(snapshot.Scan(StoreKey(Table::kLog, after + 1), EndOf(Table::kLog),
                                [&](absl::string_view key, absl::string_view block) {
                                  more = read(NumberOf(key), block);
                                  return more.value_or(false);
                                }));
  return more.status();
}

}  // namespace

absl::Status ScanLog(const storage::Snapshot& snapshot, uint64_t after,
                     absl::FunctionRef<absl::StatusOr<bool>(const LogEntry&)> visit) {
  LogEntry entry;  // Decoded over and over, which keeps its memory.
  const auto each = [&](uint64_t sequence, StoredEntries entries) -> absl::StatusOr<bool> {
    for (const absl::string_view stored : entries) {
      entry.sequence = sequence++;
      if (stored.empty()) continue;
      RETURN_IF_ERROR(Decode(stored, entry));
      ASSIGN_OR_RETURN(const bool more, visit(entry));
      if (!more) return false;
    }
    return true;
  };
  return ScanBlocks(snapshot, after, each);
}

absl::StatusOr<std::optional<LogEntry>> NextLogEntry(const storage::Snapshot& snapshot,
                                                     uint64_t after) {
  std::optional<LogEntry> next;
  RETURN_IF_ERROR(ScanLog(snapshot, after, [&](const LogEntry& entry) {
    next = entry;
    return false;
  }));
  return next;
}

absl::StatusOr<int64_t> CountLogEntries(const storage::Snapshot& snapshot, uint64_t after) {
  int64_t count = 0;
  RETURN_IF_ERROR(ScanBlocks(snapshot, after, [&](uint64_t, StoredEntries entries) {
    count += std::ssize(entries) - std::ranges::count(entries, "");
    return true;
  }));
  return count;
}

}  // namespace ingot
