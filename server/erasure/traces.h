// Taking erased entities out of the records and log entries that stay.
#pragma once

#include "absl/status/statusor.h"
#include "server/erasure/erased_names.h"
#include "server/erasure/footprint.h"
#include "server/ledger/log_editor.h"

namespace ingot {

// The footprint must outlive it. Each change can be made again with no further effect.
class Traces {
 public:
  explicit Traces(const Footprint& footprint) : footprint_(footprint), names_(footprint) {}

  // Rewrites each version of one of the footprint's former records as if the entities had said
  // nothing, and takes their last values from the record. Returns whether it found any trace.
  absl::StatusOr<bool> RemoveFromHistory(Record& record, LogReader& log, LogEditor& editor) const;

  // These remove the names, and the reasons that stewards gave for decisions about the erased.
  // Each returns whether it changed anything.
  bool RemoveFromAuthorship(LogEntry& entry) const;
  bool RemoveFromDecisions(Record& record) const;

  // The part of an entry's difference that the entities brought.
  Diff ShareOf(const LogEntry& entry) const;

 private:
  bool RemoveFromEntity(Entity& entity) const;

  const Footprint& footprint_;
  const ErasedNames names_;
};

}  // namespace ingot
