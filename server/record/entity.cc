#include "server/record/entity.h"

#include <algorithm>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

absl::string_view ValueAmong(const std::vector<Statement>& statements, FieldNumber field) {
  const Statement* statement = FindSorted(statements, &Statement::field, field);
  return statement == nullptr ? absl::string_view() : statement->value;
}

// Whether the elements that `counts` are pairwise the `same`.
template <class T, class Counts, class Same>
bool SameWhere(const std::vector<T>& a, const std::vector<T>& b, Counts counts, Same same) {
  for (auto x = a.begin(), y = b.begin();; ++x, ++y) {
    x = std::find_if(x, a.end(), counts);
    y = std::find_if(y, b.end(), counts);
    if (x == a.end() || y == b.end()) return x == a.end() && y == b.end();
    if (!same(*x, *y)) return false;
  }
}

bool SameStatement(const Statement& a, const Statement& b) {
  return a.field == b.field && a.value == b.value;
}

bool SameItem(const ItemState& a, const ItemState& b) {
  const auto held = [](const Statement& each) { return !each.value.empty(); };
  return a.key == b.key && SameWhere(a.members, b.members, held, SameStatement);
}

bool SameCollection(const CollectionState& a, const CollectionState& b) {
  const auto held = [](const ItemState& each) { return each.held(); };
  return a.field == b.field && SameWhere(a.items, b.items, held, SameItem);
}

}  // namespace

bool CollectionState::HoldsItems() const {
  return absl::c_any_of(items, [](const ItemState& item) { return item.held(); });
}

std::vector<const ItemState*> CollectionState::HeldItems() const {
  std::vector<const ItemState*> held;
  for (const ItemState& item : items) {
    if (item.held()) held.push_back(&item);
  }
  SortBy(held, [](const ItemState* item) { return std::tie(item->added, item->index, item->key); });
  return held;
}

std::string Entity::Name() const {
  return is_steward() ? "steward" : absl::StrCat(source, ":", id);
}

std::vector<absl::string_view> Entity::ValuesOf(const Field& field) const {
  std::vector<absl::string_view> values;
  const auto add = [&](absl::string_view value) {
    if (!value.empty()) values.push_back(value);
  };
  if (!field.top().is_collection()) {
    add(ValueAmong(statements, field.number));
  } else if (const auto* state =
                 FindSorted(collections, &CollectionState::field, field.top().number)) {
    for (const ItemState& item : state->items) {
      if (item.held()) add(ValueIn(item, field));
    }
  }
  return values;
}

absl::string_view ValueIn(const ItemState& item, const Field& field) {
  const int position = field.KeyPosition();
  return position < 0 ? ValueAmong(item.members, field.number) : SplitKey(item.key)[position];
}

bool SameValues(const Entity& a, const Entity& b, absl::FunctionRef<bool(FieldNumber)> matters) {
  const auto value = [&](const Statement& each) {
    return !each.value.empty() && matters(each.field);
  };
  const auto items = [&](const CollectionState& each) {
    return matters(each.field) && each.HoldsItems();
  };
  return SameWhere(a.statements, b.statements, value, SameStatement) &&
         SameWhere(a.collections, b.collections, items, SameCollection);
}

bool SameValues(const Entity& a, const Entity& b) {
  return SameValues(a, b, [](FieldNumber) { return true; });
}

size_t Weigh(const Entity& entity) {
  constexpr size_t kOverhead = 8;
  const auto weigh = [](const std::vector<Statement>& statements) {
    size_t bytes = 0;
    for (const Statement& statement : statements) bytes += kOverhead + statement.value.size();
    return bytes;
  };
  size_t bytes = entity.id.size() + weigh(entity.statements);
  for (const CollectionState& collection : entity.collections) {
    for (const ItemState& item : collection.items) {
      bytes += kOverhead + item.key.size() + weigh(item.members);
    }
  }
  return bytes;
}

}  // namespace ingot
