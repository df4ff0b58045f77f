// LevelDB reads and writes a batch faster in key order: each search then finds most of its path
// still in the processor's cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

namespace ingot::storage {

// The positions of `items`, sorted by key. Items with equal keys keep their order.
template <typename Items, typename KeyOf = std::identity>
std::vector<size_t> KeyOrder(const Items& items, KeyOf key_of = {}) {
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return std::invoke(key_of, items[a]) < std::invoke(key_of, items[b]);
  });
  return order;
}

}  // namespace ingot::storage
