#include "server/record/golden.h"

#include "absl/algorithm/container.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {

const Cell* Golden::FindCell(FieldNumber field) const {
  return FindSorted(cells, &Cell::field, field);
}

const Collection* Golden::FindCollection(FieldNumber field) const {
  return FindSorted(collections, &Collection::field, field);
}

bool Golden::Has(const Field& field) const {
  if (field.is_collection()) return FindCollection(field.number) != nullptr;
  if (!field.is_group()) return FindCell(field.number) != nullptr;
  return absl::c_any_of(field.members, [&](const Field* member) { return Has(*member); });
}

std::vector<absl::string_view> Golden::ValuesOf(const Field& field) const {
  std::vector<absl::string_view> values;
  if (const Cell* cell = FindCell(field.number)) values.emplace_back(cell->value);
  if (const Collection* collection = FindCollection(field.top().number)) {
    const int position = field.KeyPosition();
    for (const Item& item : collection->items) {
      if (position >= 0) {
        values.push_back(SplitKey(item.key)[position]);
      } else if (const Cell* cell = FindSorted(item.members, &Cell::field, field.number)) {
        values.emplace_back(cell->value);
      }
    }
  }
  return values;
}

void Golden::ForEachValue(const Schema& schema,
                          absl::FunctionRef<void(const Field&, absl::string_view)> visit) const {
  for (const Cell& cell : cells) visit(schema[cell.field], cell.value);
  for (const Collection& collection : collections) {
    const std::vector<const Field*>& key = schema[collection.field].key;
    for (const Item& item : collection.items) {
      const auto parts = SplitKey(item.key);
      for (size_t i = 0; i < key.size(); ++i) visit(*key[i], parts[i]);
      for (const Cell& cell : item.members) visit(schema[cell.field], cell.value);
    }
  }
}

size_t ShownBytes(const Schema& schema, const Golden& golden) {
  constexpr size_t kFraming = 24;  // Tags and lengths, or a reference's record id.
  size_t bytes = 0;
  for (const std::string& link : golden.links) bytes += kFraming + link.size();
  golden.ForEachValue(schema, [&](const Field& field, absl::string_view value) {
    bytes += kFraming + field.name().size() + value.size();
  });
  return bytes;
}

}  // namespace ingot
