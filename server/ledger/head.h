// A domain's counters. Each commit stores them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/model/schema.h"
#include "server/record/entity.h"
#include "server/record/moment.h"

namespace ingot {

// A change of model that is being carried to the stored records.
struct Migration {
  int64_t from_version = 0;
  RecordNumber next_record = 1;
  std::string actor;
};

struct Head {
  uint64_t secret = 0;  // Keys the domain's hashes and record ids.
  int64_t model_version = 0;
  Nanos clock = 0;  // The latest arrival or commit. It never goes back.

  FieldNumber next_field = 1;
  RecordNumber next_record = 1;
  EntityNumber next_entity = 1;
  uint32_t next_quarantine = 1;
  uint32_t next_review = 1;

  int64_t active_records = 0;
  int64_t linked_entities = 0;
  int64_t quarantined = 0;
  int64_t waiting = 0;  // Of those, the ones that wait for the target of a reference.
  int64_t reviews = 0;

  // The index is the sum of the stored changes from `first_index` up to `next_index`.
  uint64_t first_index = 0;
  uint64_t next_index = 0;
  uint64_t index_changes = 0;

  Nanos oldest_answer = 0;  // Or 0 if none is stored.
  std::optional<Migration> migration;

  // Rises when an erasure or a pruning changes what is stored without a log entry for each change.
  // All that was derived from the records or the log is then out of date.
  uint64_t rewrites = 0;
  bool owes_purge = false;  // Whether the store's files may still hold what was erased.
  int64_t blocked = 0;      // How many erased entities may not come again.
  // The feed up to this sequence is gone, as are reads of the moments before it.
  uint64_t pruned_through = 0;
  Nanos pruned_time = 0;
};

template <class Io>
void Code(Io& io, Migration& migration) {
  io(migration.from_version, migration.next_record, migration.actor);
}

template <class Io>
void Code(Io& io, Head& head) {
  io(head.secret, head.model_version, head.clock, head.next_field, head.next_record,
     head.next_entity, head.next_quarantine, head.next_review, head.active_records,
     head.linked_entities, head.quarantined, head.waiting, head.reviews, head.first_index,
     head.next_index, head.index_changes, head.oldest_answer, head.migration, head.rewrites,
     head.owes_purge, head.blocked, head.pruned_through, head.pruned_time);
}

}  // namespace ingot
