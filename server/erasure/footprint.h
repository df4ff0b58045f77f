// What an erasure takes. It is worked out first and stored, so that a crash cannot leave it half
// done, and a dry run and a dossier read the same.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "server/ledger/transaction.h"

namespace ingot {

// A name that an erased entity has or had.
struct ErasedName {
  std::string text;         // `source:id`.
  EntityNumber entity = 0;  // Both are 0 for one that never had a record.
  RecordNumber record = 0;
  // It was the entity's in these sequences of the log. A rekey frees a name for another entity.
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
  bool is_taken = false;  // Whether another has it today.
};

// The numbers are sorted.
struct Footprint {
  std::vector<RecordNumber> records;  // With those that were merged into them.
  std::vector<RecordNumber> former;   // They stay, but their history holds the entities' values.
  std::vector<EntityNumber> entities;
  std::vector<EntityNumber> stewards;  // Those of the entities that hold edits.
  std::vector<ErasedName> names;
  std::vector<uint32_t> entries;  // In quarantine.

  bool HasRecord(RecordNumber record) const { return absl::c_binary_search(records, record); }
  bool HasFormer(RecordNumber record) const { return absl::c_binary_search(former, record); }
  bool HasEntity(EntityNumber entity) const { return absl::c_binary_search(entities, entity); }
};

// What some refs name.
struct Chosen {
  std::vector<RecordNumber> records;  // None of them merged or erased.
  std::vector<std::string> names;     // Of entities that have no record.
  std::vector<std::string> erased;    // The refs that were erased before.
};

// Adds to `chosen`. NotFound if the hub holds nothing under the ref, unless `allow_missing` and
// it is a `source:id`.
absl::Status Choose(Transaction& txn, const std::string& ref, bool allow_missing, Chosen& chosen);

// Reads the whole log, for the ids from before a rekey. Leaves out the quarantine.
absl::StatusOr<Footprint> FootprintOf(Transaction& txn, Chosen chosen);

// Adds the entries of the footprint's entities, and of those that matched nothing but its records.
absl::Status AddQuarantine(Transaction& txn, Footprint& footprint);

template <class Io>
void Code(Io& io, ErasedName& name) {
  io(name.text, name.entity, name.record, name.first, name.last, name.is_taken);
}

template <class Io>
void Code(Io& io, Footprint& footprint) {
  io(footprint.records, footprint.former, footprint.entities, footprint.stewards, footprint.names,
     footprint.entries);
}

}  // namespace ingot
