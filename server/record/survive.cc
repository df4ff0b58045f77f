#include "server/record/survive.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "server/record/edits.h"
#include "server/record/sorted.h"
#include "server/record/survive_items.h"

namespace ingot {
namespace {

// One value that one entity holds.
struct Held {
  FieldNumber field;  // The field of the model: the group, for a member.
  uint32_t entity;    // A position in Record::entities.
  const Statement* statement;
};

// By field, then entity, then member.
absl::InlinedVector<Held, 32> HeldValues(const Schema& schema, const Record& record) {
  absl::InlinedVector<Held, 32> held;
  for (uint32_t i = 0; i < record.entities.size(); ++i) {
    if (!record.entities[i].is_link()) continue;
    for (const Statement& statement : record.entities[i].statements) {
      if (!statement.value.empty())
        held.push_back({schema[statement.field].top().number, i, &statement});
    }
  }
  // One entity's statements are most often in order already.
  const auto place = [](const Held& each) {
    return std::pair(uint64_t{each.field} << 32 | each.entity, each.statement);
  };
  if (!std::ranges::is_sorted(held, {}, place)) SortBy(held, place);
  return held;
}

// The sources' single values and groups. A group is taken whole from one entity.
std::vector<Cell> SurviveCells(const Schema& schema, const Record& record, Losses* losses) {
  const auto held = HeldValues(schema, record);
  std::vector<Cell> cells;
  cells.reserve(std::min(held.size(), schema.all().size()));
  absl::InlinedVector<Contender, 4> contenders;
  ForEachRun(held, &Held::field, [&](auto first, auto last) {
    const Field& field = schema[first->field];
    uint32_t winner = first->entity;
    if (winner != (last - 1)->entity) {
      contenders.clear();
      for (auto each = first; each != last; ++each) {
        const Entity* entity = &record.entities[each->entity];
        if (contenders.empty() || contenders.back().entity != entity)
          contenders.push_back({entity});
        Contender& bid = contenders.back();
        bid.Add(field, each->statement->field, each->statement->value);
        bid.turn = std::max(bid.turn, Turn::Of(each->statement->stamp.since, each->entity));
      }
      winner = contenders[Decide(field, contenders, "", losses)].turn.entity;
    }
    for (auto each = first; each != last; ++each) {
      if (each->entity != winner) continue;
      cells.push_back(
          {each->statement->field, each->statement->value, record.entities[winner].number});
    }
  });
  if (!std::ranges::is_sorted(cells, {}, &Cell::field)) SortBy(cells, &Cell::field);
  return cells;
}

std::vector<Collection> SurviveCollections(const Schema& schema, const Record& record,
                                           Losses* losses) {
  absl::InlinedVector<Holder, 8> holders;
  for (uint32_t i = 0; i < record.entities.size(); ++i) {
    const Entity& entity = record.entities[i];
    if (!entity.is_link()) continue;
    for (const CollectionState& state : entity.collections) holders.push_back({&entity, i, &state});
  }
  SortBy(holders, [](const Holder& each) { return std::pair(each.state->field, each.position); });

  std::vector<Collection> collections;
  const auto field_of = [](const Holder& each) { return each.state->field; };
  ForEachRun(holders, field_of, [&](auto first, auto last) {
    const Field& field = schema[field_of(*first)];
    std::vector<Item> items = SurviveItems(field, record, absl::MakeSpan(first, last), losses);
    if (!items.empty()) collections.push_back({field.number, std::move(items)});
  });
  return collections;
}

}  // namespace

Golden Compute(const Schema& schema, const Record& record, Losses* losses) {
  if (record.golden.state == State::kErased) return record.golden;
  if (record.merged_into != 0) return {.state = State::kMerged};
  Golden golden;
  golden.links.reserve(record.entities.size());
  for (const Entity& entity : record.entities) {
    if (entity.is_link()) golden.links.push_back(entity.Name());
  }
  if (golden.links.empty()) {
    golden = record.golden;
    golden.links.clear();
    if (golden.state != State::kUnborn) golden.state = State::kEnded;
    return golden;
  }
  if (!absl::c_is_sorted(golden.links)) absl::c_sort(golden.links);
  golden.state = record.ended_by_steward ? State::kEnded : State::kActive;
  golden.cells = SurviveCells(schema, record, losses);
  golden.collections = SurviveCollections(schema, record, losses);
  OverlayEdits(schema, record, golden, losses);
  return golden;
}

}  // namespace ingot
