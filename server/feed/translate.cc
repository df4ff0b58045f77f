#include "server/feed/translate.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "server/model/scalar.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

bool KeepsShape(const Field& old, const Schema& now) {
  const Field* field = now.Find(old.number);
  return field != nullptr && field->shape == old.shape && field->top().shape == old.top().shape &&
         field->target == old.target && field->members.empty() == old.members.empty();
}

void TranslateCells(const Schema& then, const Schema& now, std::vector<Cell>& cells) {
  for (Cell& cell : cells) {
    const Field& old = then[cell.field];
    const bool fits = KeepsShape(old, now) &&
                      ((now[cell.field].type == old.type && old.type != v1::FIELD_TYPE_ENUM) ||
                       Canonicalize(now[cell.field], cell.value));
    if (!fits) cell.value.clear();
  }
  std::erase_if(cells, [](const Cell& cell) { return cell.value.empty(); });
}

// Leaves the key empty if the item lacks a part of the new one.
void TranslateItem(const Schema& then, const Schema& now, FieldNumber collection, Item& item) {
  const std::string key = std::exchange(item.key, "");
  const auto old_parts = SplitKey(key);
  for (size_t i = 0; i < old_parts.size(); ++i) {
    item.members.push_back({then[collection].key[i]->number, std::string(old_parts[i])});
  }
  TranslateCells(then, now, item.members);
  std::vector<std::string> parts;
  for (const Field* part : now[collection].key) {
    const auto found = std::ranges::find(item.members, part->number, &Cell::field);
    if (found == item.members.end()) return;
    parts.push_back(std::move(found->value));
    item.members.erase(found);
  }
  SortBy(item.members, &Cell::field);
  item.key = JoinKey(parts);
}

}  // namespace

Golden Translate(const Schema& then, const Schema& now, Golden golden) {
  if (then.model().version() == now.model().version()) return golden;
  TranslateCells(then, now, golden.cells);
  for (Collection& collection : golden.collections) {
    if (!KeepsShape(then[collection.field], now)) collection.items.clear();
    for (Item& item : collection.items) TranslateItem(then, now, collection.field, item);
    std::erase_if(collection.items, [](const Item& item) { return item.key.empty(); });
  }
  std::erase_if(golden.collections, [](const Collection& each) { return each.items.empty(); });
  return golden;
}

}  // namespace ingot
