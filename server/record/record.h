// A record with the entities that it is computed from. It is stored, and changes, as one value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "server/record/entity.h"
#include "server/record/golden.h"
#include "server/record/moment.h"

namespace ingot {

// The merges of a record form a tree whose root is the record, and whose nodes are the origins
// of its entities.
struct MergeStep {
  RecordNumber survivor = 0;
  RecordNumber other = 0;
  Nanos arrival = 0;  // On the same clock as a write's.
  std::string rule;   // In a few words, if one decided.
  std::string actor;
  std::string reason;
  std::optional<Tenths> score;  // If learned matching decided.
};

// Where a record's versions are in the log. See hub/log.h.
struct Trail {
  std::vector<uint64_t> sequences;
  uint64_t bytes_since_image = 0;
};

struct Record {
  RecordNumber number = 0;
  int64_t version = 0;
  Nanos update_time = 0;
  RecordNumber merged_into = 0;
  bool ended_by_steward = false;
  Trail trail;
  Golden golden;
  std::vector<Entity> entities;   // By source, then id. Deleted ones and stewards' too.
  std::vector<MergeStep> merges;  // Oldest first.

  bool active() const { return golden.state == State::kActive; }

  // Each gives null if there is none.
  Entity* Find(EntityNumber entity);
  const Entity* Find(EntityNumber entity) const;
  const Entity* FindLinkOf(absl::string_view source) const;

  // These keep `entities` in order, and invalidate pointers into it.
  Entity& Add(Entity entity);
  Entity Remove(EntityNumber entity);

  // The merge that took `origin` into another record, or null for this record itself.
  const MergeStep* MergeOf(RecordNumber origin) const;
  // When entities of these two origins came to share a record; kNever if they always did.
  Nanos Met(RecordNumber a, RecordNumber b) const;
};

// Notes that `entity` has left `record`, whose history may hold its values.
void NoteFormer(Entity& entity, const Record& record);

// Parts `entity` for good from those of `record`.
void KeepApart(Entity& entity, const Record& record, std::string actor, std::string reason);

// The decision that parts `entity` from one of the record's, or any of the two records'; or null.
const Parting* Parted(const Entity& entity, const Record& record);
const Parting* Parted(const Record& a, const Record& b);

}  // namespace ingot
