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
  bool is_taken = false;  // Whether another has it today, if only in quarantine.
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
  bool HasEntry(uint32_t entry) const { return absl::c_binary_search(entries, entry); }
};

// What some refs name.
struct Chosen {
  std::vector<RecordNumber> records;  // None of them merged or erased.
  std::vector<std::string> names;     // Of entities that have no record.
  std::vector<std::string> missing;   // Those of the names under which nothing is held.
  std::vector<std::string> erased;    // The refs that were erased before.
};

// Adds to `chosen`. NotFound if the hub holds nothing under the ref, unless `allow_missing` and
// it is a `source:id`.
absl::Status Choose(Transaction& txn, const std::string& ref, bool allow_missing, Chosen& chosen);

// Reads the whole log, for the ids from before a rekey. Leaves out the quarantine.
absl::StatusOr<Footprint> FootprintOf(Transaction& txn, Chosen chosen);

// Adds the entries that were sent under the footprint's names. A mere likeness is not enough,
// since a match in quarantine is one that nobody has confirmed.
absl::Status AddQuarantine(Transaction& txn, Footprint& footprint);

struct DoubtfulEntry {
  uint32_t number = 0;
  std::string name;  // Empty if it has no id.
};

// The entries outside the footprint that have such a likeness to it, or to a name in `earlier`.
absl::StatusOr<std::vector<DoubtfulEntry>> DoubtfulEntries(Transaction& txn,
                                                           const Footprint& footprint,
                                                           const std::vector<std::string>& earlier);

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
