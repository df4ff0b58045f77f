#include "server/record/record.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "server/record/sorted.h"

namespace ingot {

const Entity* Record::Find(EntityNumber entity) const {
  const auto found = std::ranges::find(entities, entity, &Entity::number);
  return found == entities.end() ? nullptr : &*found;
}

Entity* Record::Find(EntityNumber entity) {
  return const_cast<Entity*>(std::as_const(*this).Find(entity));
}

const Entity* Record::FindLinkOf(absl::string_view source) const {
  const auto found = absl::c_find_if(
      entities, [&](const Entity& each) { return each.linked && each.source == source; });
  return found == entities.end() ? nullptr : &*found;
}

Entity& Record::Add(Entity entity) {
  const auto after = absl::c_upper_bound(entities, entity, [](const Entity& a, const Entity& b) {
    return std::tie(a.source, a.id) < std::tie(b.source, b.id);
  });
  return *entities.insert(after, std::move(entity));
}

Entity Record::Remove(EntityNumber entity) {
  const auto found = std::ranges::find(entities, entity, &Entity::number);
  Entity removed = std::move(*found);
  entities.erase(found);
  return removed;
}

const MergeStep* Record::MergeOf(RecordNumber origin) const {
  const auto found = std::ranges::find(merges, origin, &MergeStep::other);
  return found == merges.end() ? nullptr : &*found;
}

Nanos Record::Met(RecordNumber a, RecordNumber b) const {
  // Merges get later toward the root, so always climbing the earlier one finds where they join.
  Nanos met = kNever;
  while (a != b) {
    const MergeStep* up_a = MergeOf(a);
    const MergeStep* up_b = MergeOf(b);
    if (up_a == nullptr && up_b == nullptr) break;
    const bool climb_a = up_b == nullptr || (up_a != nullptr && up_a->arrival < up_b->arrival);
    const MergeStep& merge = climb_a ? *up_a : *up_b;
    (climb_a ? a : b) = merge.survivor;
    met = merge.arrival;
  }
  return met;
}

void NoteFormer(Entity& entity, const Record& record) {
  if (record.version > 0) entity.former.push_back(record.number);
  SortUnique(entity.former);
}

void KeepApart(Entity& entity, const Record& record, std::string actor, std::string reason) {
  Parting& parting = entity.partings.emplace_back(Parting{{}, std::move(actor), std::move(reason)});
  for (const Entity& other : record.entities) {
    if (other.number != entity.number) parting.from.push_back(other.number);
  }
  SortUnique(parting.from);
}

const Parting* Parted(const Entity& entity, const Record& record) {
  for (const Entity& other : record.entities) {
    if (!other.linked) continue;
    for (const auto& [holder, from] : {std::pair(&entity, &other), std::pair(&other, &entity)}) {
      for (const Parting& parting : holder->partings) {
        if (absl::c_binary_search(parting.from, from->number)) return &parting;
      }
    }
  }
  return nullptr;
}

const Parting* Parted(const Record& a, const Record& b) {
  for (const Entity& entity : a.entities) {
    if (const Parting* parting = entity.linked ? Parted(entity, b) : nullptr) return parting;
  }
  return nullptr;
}

}  // namespace ingot
