// Chooses what to compare: which columns, and which of them as one text.
#pragma once

#include <vector>

#include "server/learn/features.h"
#include "server/learn/table.h"

namespace ingot::learn {

// An input for each useful column, up to kMaxComparisons, except that columns whose values often
// turn up in one another are pooled into one input.
std::vector<Input> ChooseInputs(const Table& table);

}  // namespace ingot::learn
