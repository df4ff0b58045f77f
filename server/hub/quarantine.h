// The quarantine: writes that were not taken in, kept whole.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/entity.pb.h"
#include "server/hub/references.h"
#include "server/ledger/transaction.h"
#include "server/model/problem.h"

namespace ingot {

struct QuarantineEntry {
  uint32_t number = 0;
  v1::Entity entity;  // With its source.
  v1::WriteMode mode = v1::WRITE_MODE_UNSPECIFIED;
  std::optional<Nanos> load_time;  // The request's, for an entity that has none.
  Nanos arrival = 0;
  std::string origin;
  uint64_t content = 0;  // The digest of what was sent, which fixes do not change.
  bool approved = false;
  int64_t model_version = 0;  // Whose names the stored entity has.

  Problem problem;
  std::vector<RecordNumber> candidates;
  std::optional<EntityName> awaited;  // The target that a REFERENCE_UNKNOWN waits for.
};

// Stores an entry, and gives its number. One with no number is new, unless an open entry has the
// same content: then that one takes its problem. It keeps its own time, unless the entity has
// since said something else that waits too.
absl::StatusOr<uint32_t> FileEntry(Transaction& txn, QuarantineEntry entry);

// NotFound if it is not open. Both give the entity under the names of today's model.
absl::StatusOr<QuarantineEntry> LoadEntry(Transaction& txn, int64_t number);
absl::StatusOr<QuarantineEntry> DecodeEntry(const Transaction& txn, absl::string_view stored);

// Visits the entries that the transaction's base has, oldest first, until one gives an error.
absl::Status ForEachEntry(const Transaction& txn,
                          absl::FunctionRef<absl::Status(QuarantineEntry&)> visit);

// `entry` is as it was loaded.
void CloseEntry(Transaction& txn, const QuarantineEntry& entry);

// Whether the entity is likely to have an open entry.
bool HasEntries(Transaction& txn, absl::string_view source, absl::string_view id);

// Each gives the open entries, oldest first.
absl::StatusOr<std::vector<QuarantineEntry>> EntriesOf(Transaction& txn, absl::string_view source,
                                                       absl::string_view id);
absl::StatusOr<std::vector<QuarantineEntry>> EntriesAwaiting(Transaction& txn,
                                                             const EntityName& target);

}  // namespace ingot
