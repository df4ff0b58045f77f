#include "server/hub/outranked.h"

#include <utility>

#include "base/status_macros.h"
#include "server/ledger/archive.h"
#include "server/record/sorted.h"

namespace ingot {

template <class Io>
void Code(Io& io, Outranked& write) {
  io(write.record, write.entity, write.version, write.time, write.fields);
}

namespace {

absl::string_view StatedIn(const Entity& entity, FieldNumber field) {
  const Statement* held = FindSorted(entity.statements, &Statement::field, field);
  return held == nullptr ? absl::string_view() : held->value;
}

bool HoldsItemsIn(const Entity& entity, FieldNumber field) {
  const auto* held = FindSorted(entity.collections, &CollectionState::field, field);
  return held != nullptr && held->HoldsItems();
}

}  // namespace

void NoteIfOutranked(Transaction& txn, const Record& record, const Entity& before,
                     const Entity& entity, bool made_version) {
  // A version's own event corrects the fields that its writer holds, but not those it withdrew.
  std::vector<FieldNumber> fields;
  for (const Entity* side : {&before, &entity}) {
    if (made_version && side == &entity) break;
    for (const Statement& statement : side->statements) {
      const absl::string_view now = StatedIn(entity, statement.field);
      if ((made_version && !now.empty()) || now == StatedIn(before, statement.field)) continue;
      const Cell* shown = record.golden.FindCell(statement.field);
      if (shown == nullptr ? now.empty() : shown->value == now) continue;
      fields.push_back(txn.schema()[statement.field].top().number);
    }
    for (const CollectionState& items : side->collections) {
      const bool matters = HoldsItemsIn(entity, items.field)
                               ? !made_version
                               : record.golden.FindCollection(items.field) != nullptr;
      const auto is_this = [&](FieldNumber field) { return field == items.field; };
      if (matters && !SameValues(before, entity, is_this)) fields.push_back(items.field);
    }
  }
  if (fields.empty()) return;
  SortUnique(fields);
  txn.NoteOutranked(Encode(Outranked{.record = record.number,
                                     .entity = entity.number,
                                     .version = record.version,
                                     .time = txn.now(),
                                     .fields = std::move(fields)}));
}

absl::StatusOr<std::vector<Outranked>> OutrankedAfter(const Transaction& txn, uint64_t after,
                                                      size_t most) {
  std::vector<Outranked> writes;
  const auto read = [&](absl::string_view key, absl::string_view value) -> absl::StatusOr<bool> {
    std::vector<absl::string_view> notes;
    RETURN_IF_ERROR(Decode(value, notes));
    uint64_t sequence = NumberOf(key) - notes.size();
    for (const absl::string_view note : notes) {
      if (++sequence <= after || writes.size() == most) continue;
      RETURN_IF_ERROR(Decode(note, writes.emplace_back(Outranked{.sequence = sequence})));
    }
    return writes.size() < most;
  };
  RETURN_IF_ERROR(txn.Scan(Table::kOutranked, after + 1, read));
  return writes;
}

}  // namespace ingot
