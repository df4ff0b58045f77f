// Works out what the columns of a table hold.
#pragma once

#include <optional>
#include <vector>

#include "server/learn/kind.h"
#include "server/learn/table.h"

namespace ingot::learn {

// For each column, from a sample of its values first and its name second. None for a column that
// cannot tell rows apart or bring them together: one that is empty, constant or a row number.
std::vector<std::optional<Kind>> GuessKinds(const Table& table);

}  // namespace ingot::learn
