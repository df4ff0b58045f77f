// The stored form of a record. What users see comes first, so that reads can stop there.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/ledger/archive.h"
#include "server/record/record.h"

namespace ingot {

std::string EncodeRecord(const Record& record);

// The number is in the key, and is the caller's to set.
absl::Status DecodeRecord(absl::string_view bytes, Record& record);

// Leaves out the entities and merges.
absl::Status DecodeShown(absl::string_view bytes, Record& record);

// The log stores these too.

template <class Io>
void Code(Io& io, Cell& cell) {
  io(cell.field, cell.value, In<Series::kEntity>(cell.from));
}

template <class Io>
void Code(Io& io, Item& item) {
  io(item.key, item.members, In<Series::kEntity>(item.from));
}

template <class Io>
void Code(Io& io, Collection& collection) {
  io(collection.field, collection.items);
}

template <class Io>
void Code(Io& io, Golden& golden) {
  io(golden.state, golden.links, golden.cells, golden.collections);
}

}  // namespace ingot
