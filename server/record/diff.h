// The difference between two versions of a record: what the log stores.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "server/record/golden.h"

namespace ingot {

// Applied in the order of its members.
struct CollectionDiff {
  FieldNumber field = 0;
  std::vector<std::string> ended;  // Keys.
  std::vector<Item> put;           // Each takes the place of its key's item, or is appended.
  std::vector<uint32_t> order;     // For each final place, the item that moves there; or empty.
};

// The state is not part of it.
struct Diff {
  std::vector<std::string> linked;
  std::vector<std::string> unlinked;
  std::vector<Cell> cells;  // An empty value clears its field.
  std::vector<CollectionDiff> collections;

  bool empty() const {
    return linked.empty() && unlinked.empty() && cells.empty() && collections.empty();
  }
};

// In the `replaced` collections an item that changed is end-dated and added again. Elsewhere it
// is updated in place.
Diff Compare(const Golden& before, const Golden& after, absl::Span<const FieldNumber> replaced);

// Turns the `before` of Compare into its `after`, the state aside.
void Patch(const Diff& diff, Golden& golden);

}  // namespace ingot
