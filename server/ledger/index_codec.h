// The stored form of the index: each commit's changes to it.
#pragma once

#include "absl/functional/function_ref.h"
#include "server/ledger/archive.h"
#include "server/ledger/index.h"

namespace ingot {

template <class Io>
void Code(Io& io, IndexChanges::Filed& filed) {
  io.Fixed(filed.key);
  io(In<Series::kEntity>(filed.number), filed.sketch);
}

template <class Io>
void Code(Io& io, IndexChanges::Placed& placed) {
  io(In<Series::kEntity>(placed.entity), In<Series::kRecord>(placed.record));
}

template <class Io>
void Code(Io& io, IndexChanges& changes) {
  io(changes.removed, changes.added, changes.placed);
}

// Visits the stored changes from `first` on. DataLoss if any is missing.
absl::Status ScanIndex(const storage::Snapshot& snapshot, uint64_t first, const Head& head,
                       absl::FunctionRef<void(const IndexChanges&)> visit);

}  // namespace ingot
