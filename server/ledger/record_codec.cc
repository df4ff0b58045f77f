#include "server/ledger/record_codec.h"

namespace ingot {

template <class Io>
void Code(Io& io, Statement& statement) {
  io(statement.field, statement.value, statement.stamp);
}

template <class Io>
void Code(Io& io, ItemState& item) {
  io(item.key, item.present, item.deleted, item.added, item.index, item.members);
}

template <class Io>
void Code(Io& io, CollectionState& state) {
  io(state.field, state.replaced, state.withdrawn, state.items);
}

template <class Io>
void Code(Io& io, Link& link) {
  io(link.how, In<Series::kTime>(link.time), In<Series::kRecord>(link.origin), link.rule,
     link.model_version, link.matched, link.score, link.actor, link.reason);
}

template <class Io>
void Code(Io& io, Parting& parting) {
  io(parting.from, parting.actor, parting.reason);
}

template <class Io>
void Code(Io& io, Entity& entity) {
  io(In<Series::kEntity>(entity.number), entity.source, entity.id, entity.linked, entity.link,
     entity.latest, entity.floor, entity.statements, entity.collections, entity.former,
     entity.partings);
}

template <class Io>
void Code(Io& io, MergeStep& merge) {
  io(merge.survivor, merge.other, merge.arrival, merge.rule, merge.actor, merge.reason,
     merge.score);
}

namespace {

// The start of a stored record.
struct Shown {
  Record& record;
};

template <class Io>
void Code(Io& io, Shown& shown) {
  Record& record = shown.record;
  io(record.version, In<Series::kTime>(record.update_time), record.merged_into,
     record.ended_by_steward, record.trail.sequences, record.trail.bytes_since_image,
     record.golden);
}

}  // namespace

std::string EncodeRecord(const Record& record) {
  return Encode(Shown{const_cast<Record&>(record)}, record.entities, record.merges);
}

absl::Status DecodeRecord(absl::string_view bytes, Record& record) {
  Shown shown{record};
  return Decode(bytes, shown, record.entities, record.merges);
}

absl::Status DecodeShown(absl::string_view bytes, Record& record) {
  Shown shown{record};
  return Decode(bytes, shown);
}

}  // namespace ingot
