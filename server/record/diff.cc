#include "server/record/diff.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

// Calls `visit(field, before, after)` for each field of either; a side that lacks it is null.
template <class T, class Visit>
void ForEachField(const std::vector<T>& before, const std::vector<T>& after, Visit visit) {
  auto a = before.begin();
  auto b = after.begin();
  while (a != before.end() || b != after.end()) {
    const bool in_before = b == after.end() || (a != before.end() && a->field <= b->field);
    const bool in_after = a == before.end() || (b != after.end() && b->field <= a->field);
    const FieldNumber field = in_before ? a->field : b->field;
    visit(field, in_before ? &*a++ : nullptr, in_after ? &*b++ : nullptr);
  }
}

CollectionDiff CompareItems(absl::Span<const Item> before, absl::Span<const Item> after,
                            bool replaced) {
  CollectionDiff diff;
  // Most changes leave the start of a long collection alone.
  const uint32_t same = absl::c_mismatch(before, after).first - before.begin();
  before.remove_prefix(same);
  after.remove_prefix(same);
  if (before.empty()) {
    diff.put.assign(after.begin(), after.end());
    return diff;
  }

  absl::flat_hash_map<absl::string_view, uint32_t> places(after.size());
  for (uint32_t i = 0; i < after.size(); ++i) places[after[i].key] = i;
  constexpr uint32_t kNew = UINT32_MAX;
  std::vector<uint32_t> order(after.size(), kNew);
  uint32_t next = same;
  for (const Item& old : before) {
    const auto place = places.find(old.key);
    const bool changed = place != places.end() && after[place->second] != old;
    if (place == places.end() || (changed && replaced)) {
      diff.ended.push_back(old.key);
      continue;
    }
    if (changed) diff.put.push_back(after[place->second]);
    order[place->second] = next++;
  }
  for (uint32_t i = 0; i < after.size(); ++i) {
    if (order[i] != kNew) continue;
    diff.put.push_back(after[i]);
    order[i] = next++;
  }
  if (!absl::c_is_sorted(order)) {
    for (uint32_t i = 0; i < same; ++i) diff.order.push_back(i);
    diff.order.insert(diff.order.end(), order.begin(), order.end());
  }
  return diff;
}

void PatchItems(const CollectionDiff& diff, std::vector<Item>& items) {
  if (!diff.ended.empty()) {
    const absl::flat_hash_set<absl::string_view> ended(diff.ended.begin(), diff.ended.end());
    std::erase_if(items, [&](const Item& item) { return ended.contains(item.key); });
  }
  absl::flat_hash_map<absl::string_view, const Item*> waiting;
  for (const Item& item : diff.put) waiting[item.key] = &item;
  for (Item& item : items) {
    if (const auto put = waiting.extract(item.key)) item = *put.mapped();
  }
  for (const Item& item : diff.put) {
    if (waiting.contains(item.key)) items.push_back(item);
  }
  if (diff.order.empty()) return;
  std::vector<Item> ordered;
  ordered.reserve(items.size());
  for (const uint32_t from : diff.order) ordered.push_back(std::move(items.at(from)));
  items = std::move(ordered);
}

}  // namespace

Diff Compare(const Golden& before, const Golden& after, absl::Span<const FieldNumber> replaced) {
  Diff diff;
  absl::c_set_difference(after.links, before.links, std::back_inserter(diff.linked));
  absl::c_set_difference(before.links, after.links, std::back_inserter(diff.unlinked));

  if (before.cells.empty()) diff.cells.reserve(after.cells.size());
  ForEachField(before.cells, after.cells, [&](FieldNumber field, const Cell* was, const Cell* now) {
    if (now == nullptr) {
      diff.cells.push_back({.field = field});
    } else if (was == nullptr || *was != *now) {
      diff.cells.push_back(*now);
    }
  });

  const auto items = [](const Collection* collection) {
    return collection == nullptr ? absl::Span<const Item>() : collection->items;
  };
  ForEachField(before.collections, after.collections,
               [&](FieldNumber field, const Collection* was, const Collection* now) {
                 CollectionDiff change =
                     CompareItems(items(was), items(now), absl::c_linear_search(replaced, field));
                 if (change.ended.empty() && change.put.empty() && change.order.empty()) return;
                 change.field = field;
                 diff.collections.push_back(std::move(change));
               });
  return diff;
}

void Patch(const Diff& diff, Golden& golden) {
  if (!diff.linked.empty() || !diff.unlinked.empty()) {
    std::vector<std::string> kept;
    absl::c_set_difference(golden.links, diff.unlinked, std::back_inserter(kept));
    golden.links.clear();
    absl::c_merge(kept, diff.linked, std::back_inserter(golden.links));
  }
  for (const Cell& cell : diff.cells) FindOrInsert(golden.cells, &Cell::field, cell.field) = cell;
  std::erase_if(golden.cells, [](const Cell& cell) { return cell.value.empty(); });
  for (const CollectionDiff& change : diff.collections) {
    PatchItems(change, FindOrInsert(golden.collections, &Collection::field, change.field).items);
  }
  std::erase_if(golden.collections, [](const Collection& each) { return each.items.empty(); });
}

}  // namespace ingot
