#include "server/ledger/index_codec.h"

#include "server/ledger/keys.h"

namespace ingot {

absl::Status ScanIndex(const storage::Snapshot& snapshot, uint64_t first, const Head& head,
                       absl::FunctionRef<void(const IndexChanges&)> visit) {
  IndexChanges changes;
  uint64_t next = first;
  absl::Status status;
  status.Update(snapshot.Scan(StoreKey(Table::kIndex, next), EndOf(Table::kIndex),
                              [&](absl::string_view, absl::string_view value) {
                                status = Decode(value, changes);
                                if (status.ok()) visit(changes);
                                ++next;
                                return status.ok();
                              }));
  if (next != head.next_index) status.Update(absl::DataLossError("part of the index is missing"));
  return status;
}

}  // namespace ingot
