// Chooses the few blocking keys that find the matches in a sample.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "server/learn/model.h"
#include "server/learn/sample.h"

namespace ingot::learn {

// Some of `possible`, the most useful first. A larger population gets fewer, since each costs
// time and memory for every entity. With no matches to go by, it takes the most selective.
std::vector<Key> ChooseKeys(const Population& population, const Sample& sample,
                            absl::Span<const Key> possible);

}  // namespace ingot::learn
