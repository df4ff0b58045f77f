// Taking erased entities out of the records and log entries that stay.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "server/erasure/erased_names.h"
#include "server/erasure/footprint.h"
#include "server/ledger/log_editor.h"

namespace ingot {

// The transaction and the footprint must outlive it. Each change can be made again with no further
// effect.
class Traces {
 public:
  Traces(Transaction& txn, const Footprint& footprint)
      : footprint_(footprint), names_(txn, footprint) {}

  // Rewrites each version of one of the footprint's former records as if the entities had said
  // nothing, and takes their last values from the record. Returns whether it found any trace.
  absl::StatusOr<bool> RemoveFromHistory(Record& record, LogReader& log, LogEditor& editor);

  // These remove the names, and the reasons that stewards gave for decisions about the erased.
  // Each returns whether it changed anything. They come after every RemoveFromHistory.
  bool RemoveFromAuthorship(LogEntry& entry) const;
  bool RemoveFromDecisions(Record& record) const;

  // The part of an entry's difference that the entities brought.
  Diff ShareOf(const LogEntry& entry) const;

 private:
  bool RemoveFromEntity(Entity& entity) const;
  // Clears the copy of a reason that the history of `record` has lost.
  bool ClearUnlessKept(RecordNumber record, std::string& reason) const;

  const Footprint& footprint_;
  const ErasedNames names_;
  // Those that the history of a former record keeps, since no erased entity was in it then.
  std::set<std::pair<RecordNumber, std::string>> kept_reasons_;
};

}  // namespace ingot
