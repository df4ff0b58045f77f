// After a record's entities have changed.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Computes the record again, logs a version if it came out differently, and closes the reviews
// that this settles. `replaced` is as in Compare.
absl::Status Recompute(Transaction& txn, Record& record, Authorship authorship,
                       absl::Span<const FieldNumber> replaced = {});

// What a change to an entity's values means for matching.
struct Clashes {
  std::vector<RecordNumber> records;  // Other records that its own now matches.
  std::string notice;                 // For the writer, if there is anything to tell.
};

// Files a review for each record that a linked entity matches. It merges nothing.
absl::StatusOr<Clashes> FileClashes(Transaction& txn, const Record& record, const Entity& entity,
                                    const Features& features);

// Files a review if a linked entity breaks must_agree in its record, and gives a notice if it did.
// It splits nothing.
std::string FileDisagreement(Transaction& txn, const Record& record, const Entity& entity);

}  // namespace ingot
