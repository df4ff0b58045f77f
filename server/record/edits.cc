#include "server/record/edits.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

void SetCell(std::vector<Cell>& cells, const Statement& edit, const Entity& steward) {
  if (edit.value.empty()) {
    std::erase_if(cells, [&](const Cell& cell) { return cell.field == edit.field; });
  } else {
    FindOrInsert(cells, &Cell::field, edit.field) = {edit.field, edit.value, steward.number};
  }
}

Moment LastEdit(const CollectionState& edits) {
  Moment last = edits.replaced.since;
  for (const ItemState& item : edits.items) {
    last = std::max({last, item.present.since, item.deleted.since});
  }
  return last;
}

class Overlay {
 public:
  Overlay(const Schema& schema, const Record& record, Golden& golden, Losses* losses)
      : schema_(schema), record_(record), golden_(golden), losses_(losses) {}

  void Lay(const Entity& steward, const Statement& edit) {
    if (const Cell* cell = golden_.FindCell(edit.field)) Lose(edit.field, "", cell->from, steward);
    SetCell(golden_.cells, edit, steward);
  }

  void Lay(const Entity& steward, const CollectionState& edits) {
    std::vector<Item>& items =
        FindOrInsert(golden_.collections, &Collection::field, edits.field).items;
    std::erase_if(items, [&](const Item& item) {
      const ItemState* edit = FindSorted(edits.items, &ItemState::key, item.key);
      if (edit != nullptr || edits.replaced.happened()) {
        Lose(edits.field, item.key, item.from, steward);
      }
      return edits.replaced.happened() || (edit != nullptr && edit->deleted.happened());
    });

    absl::flat_hash_map<std::string, size_t> places;
    for (size_t i = 0; i < items.size(); ++i) places[items[i].key] = i;
    for (const ItemState* edit : edits.HeldItems()) {
      const auto [place, fresh] = places.emplace(edit->key, items.size());
      if (fresh) items.push_back({.key = edit->key});
      Item& item = items[place->second];
      item.from = steward.number;
      for (const Statement& member : edit->members) SetCell(item.members, member, steward);
    }
    std::erase_if(golden_.collections, [](const Collection& each) { return each.items.empty(); });
  }

 private:
  void Lose(FieldNumber field, const std::string& key, EntityNumber loser, const Entity& steward) {
    if (losses_ == nullptr) return;
    losses_->push_back({&schema_[field], key, record_.Find(loser), &steward, Reason::kSteward});
  }

  const Schema& schema_;
  const Record& record_;
  Golden& golden_;
  Losses* const losses_;
};

}  // namespace

void OverlayEdits(const Schema& schema, const Record& record, Golden& golden, Losses* losses) {
  std::vector<std::pair<const Entity*, const Statement*>> values;
  std::vector<std::pair<const Entity*, const CollectionState*>> collections;
  for (const Entity& entity : record.entities) {
    if (!entity.is_steward()) continue;
    for (const Statement& edit : entity.statements) values.emplace_back(&entity, &edit);
    for (const CollectionState& edits : entity.collections)
      collections.emplace_back(&entity, &edits);
  }
  SortBy(values, [](const auto& edit) { return edit.second->stamp.since; });
  SortBy(collections, [](const auto& edits) { return LastEdit(*edits.second); });

  Overlay overlay(schema, record, golden, losses);
  for (const auto& [steward, edit] : values) overlay.Lay(*steward, *edit);
  for (const auto& [steward, edits] : collections) overlay.Lay(*steward, *edits);
}

bool ReleaseEdits(const Field& field, absl::string_view key, Entity& steward) {
  if (field.is_group()) {
    bool released = false;
    for (const Field* member : field.members) released |= ReleaseEdits(*member, key, steward);
    return released;
  }
  const auto of_field = [&](const auto& edit) { return edit.field == field.number; };
  if (!field.is_collection()) return std::erase_if(steward.statements, of_field) > 0;
  if (key.empty()) return std::erase_if(steward.collections, of_field) > 0;
  CollectionState* edits = FindSorted(steward.collections, &CollectionState::field, field.number);
  return edits != nullptr &&
         std::erase_if(edits->items, [&](const ItemState& item) { return item.key == key; }) > 0;
}

}  // namespace ingot
