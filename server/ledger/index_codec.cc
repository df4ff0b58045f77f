#include "server/ledger/index_codec.h"

#include "absl/algorithm/container.h"
#include "server/ledger/keys.h"

namespace ingot {
namespace {

// The index uses these numbers as places in memory, and keeps the top bit of a posting for itself.
absl::Status CheckIndexNumbers(const IndexChanges& changes, const Head& head) {
  const auto can_be_filed = [](const IndexChanges::Filed& each) {
    return each.number <= INT32_MAX;
  };
  const auto can_be_placed = [&](const IndexChanges::Placed& each) {
    return each.entity < head.next_entity && each.record <= INT32_MAX;
  };
  const bool fit = absl::c_all_of(changes.added, can_be_filed) &&
                   absl::c_all_of(changes.removed, can_be_filed) &&
                   absl::c_all_of(changes.placed, can_be_placed);
  return fit ? absl::OkStatus()
             : absl::DataLossError("the index has a number that was never given");
}

}  // namespace

absl::Status ScanIndex(const storage::Snapshot& snapshot, uint64_t first, const Head& head,
                       absl::FunctionRef<void(const IndexChanges&)> visit) {
  IndexChanges changes;
  uint64_t next = first;
  absl::Status status;
  status.Update(snapshot.Scan(StoreKey(Table::kIndex, next), EndOf(Table::kIndex),
                              [&](absl::string_view, absl::string_view value) {
                                status = Decode(value, changes);
                                if (status.ok()) status = CheckIndexNumbers(changes, head);
                                if (status.ok()) visit(changes);
                                ++next;
                                return status.ok();
                              }));
  if (next != head.next_index) status.Update(absl::DataLossError("part of the index is missing"));
  return status;
}

}  // namespace ingot
