// Writes that changed their entity in fields where the record went on showing something else. The
// log says nothing of that, and yet the source's channel has to put the source right.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "server/ledger/transaction.h"

namespace ingot {

// It holds numbers only, so an erasure can leave it be.
struct Outranked {
  uint64_t sequence = 0;  // Its own, which no log entry has.
  RecordNumber record = 0;
  EntityNumber entity = 0;
  int64_t version = 0;  // The record's, after the write.
  Nanos time = 0;
  std::vector<FieldNumber> fields;  // Of the model, not members.
};

// Notes the write that made `before` into `entity`, if it was outranked. `record` has been revised,
// and `made_version` says whether that changed it.
void NoteIfOutranked(Transaction& txn, const Record& record, const Entity& before,
                     const Entity& entity, bool made_version);

// The first `most` after a sequence.
absl::StatusOr<std::vector<Outranked>> OutrankedAfter(const Transaction& txn, uint64_t after,
                                                      size_t most);

}  // namespace ingot
