// Which node should write to which domain. Every node works out the same from the same roll.
#pragma once

#include <cstdint>

#include "storage/postgres/roster.h"

namespace ingot::cluster {

using storage::postgres::NodeRow;
using storage::postgres::Roll;

// Of the live nodes that take calls, the first that owns the fewest stores. Null if there is none.
const NodeRow* LeastBusy(const Roll& roll);

// The live node that has asked for `store`, or else that one.
const NodeRow* HeirOf(const Roll& roll, const storage::postgres::StoreRow& store);

// Whether moving one of the stores of `node` to that one would spread them more evenly.
bool HasTooMany(const Roll& roll, int64_t node);

}  // namespace ingot::cluster
