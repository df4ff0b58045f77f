// Vectors that are kept sorted by one member, and used as small maps.
#pragma once

#include <algorithm>
#include <functional>

namespace ingot {

template <class Vector, class Member, class Key>
auto LowerBound(Vector& sorted, Member member, const Key& key) {
  return std::lower_bound(sorted.begin(), sorted.end(), key, [&](const auto& each, const Key& k) {
    return std::invoke(member, each) < k;
  });
}

// The element whose `member` is `key`, or null.
template <class Vector, class Member, class Key>
auto* FindSorted(Vector& sorted, Member member, const Key& key) {
  const auto found = LowerBound(sorted, member, key);
  return found != sorted.end() && std::invoke(member, *found) == key ? &*found : nullptr;
}

// The element whose `member` is `key`, which is added if need be.
template <class Vector, class Member, class Key>
auto& FindOrInsert(Vector& sorted, Member member, const Key& key) {
  auto found = LowerBound(sorted, member, key);
  if (found == sorted.end() || std::invoke(member, *found) != key) {
    found = sorted.emplace(found);
    std::invoke(member, *found) = key;
  }
  return *found;
}

template <class Vector, class Member>
void SortBy(Vector& vector, Member member) {
  std::sort(vector.begin(), vector.end(), [&](const auto& a, const auto& b) {
    return std::invoke(member, a) < std::invoke(member, b);
  });
}

template <class Vector>
void SortUnique(Vector& vector) {
  std::sort(vector.begin(), vector.end());
  vector.erase(std::unique(vector.begin(), vector.end()), vector.end());
}

// Calls `visit(first, last)` for each run of neighbours with equal `key_of`.
template <class Vector, class KeyOf, class Visit>
void ForEachRun(Vector& sorted, KeyOf key_of, Visit visit) {
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    while (last != sorted.end() && std::invoke(key_of, *last) == std::invoke(key_of, *first)) {
      ++last;
    }
    visit(first, last);
  }
}

}  // namespace ingot
