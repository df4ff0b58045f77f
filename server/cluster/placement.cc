#include "server/cluster/placement.h"

#include <algorithm>

namespace ingot::cluster {
namespace {

int64_t CountOwned(const Roll& roll, int64_t node) {
  return std::ranges::count(roll.stores, node, &storage::postgres::StoreRow::owner);
}

}  // namespace

const NodeRow* LeastBusy(const Roll& roll) {
  const NodeRow* least = nullptr;
  for (const NodeRow& node : roll.nodes) {
    if (!node.is_live || node.address.empty()) continue;
    if (least == nullptr || CountOwned(roll, node.id) < CountOwned(roll, least->id)) least = &node;
  }
  return least;
}

const NodeRow* HeirOf(const Roll& roll, const storage::postgres::StoreRow& store) {
  const NodeRow* asked = roll.FindLiveNode(store.heir);
  return asked != nullptr ? asked : LeastBusy(roll);
}

bool HasTooMany(const Roll& roll, int64_t node) {
  const NodeRow* least = LeastBusy(roll);
  return least != nullptr && CountOwned(roll, node) > CountOwned(roll, least->id) + 1;
}

}  // namespace ingot::cluster
