// One checked write meets the stored records: it updates its entity, or finds the entity a record.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/entity.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"
#include "server/record/write.h"

namespace ingot {

// What a steward has decided about a write in quarantine.
struct Ruling {
  bool approved = false;
  bool create = false;
  RecordNumber link_to = 0;  // An active record.
  std::string actor;         // Empty if the write goes in by itself.
  std::string reason;
};

struct Conditions {
  v1::WriteMode mode = v1::WRITE_MODE_MERGE;
  Moment moment;
  std::optional<int64_t> expected_version;
  absl::string_view record;  // The id that the entity names, if any.
  Ruling ruling;
  // What a new entity of just this write has, if another thread has worked it out. It is taken.
  Traits* foreseen = nullptr;
};

struct Result {
  v1::Outcome outcome = v1::OUTCOME_UNSPECIFIED;
  RecordNumber record = 0;
  int64_t version = 0;
  std::string notice;
  // If it is quarantined:
  MaybeProblem problem;
  std::vector<RecordNumber> candidates;
  uint32_t entry = 0;

  static Result Refused(Problem problem);
};

// For Conditions::foreseen, on any thread. None where it would be of no use.
std::optional<Traits> Foresee(const CompiledModel& model, const Write& write);

// The write's references must be resolved. A result with a problem has changed nothing, and is the
// caller's to quarantine.
absl::StatusOr<Result> Incorporate(Hub& hub, Transaction& txn, const Write& write,
                                   const Conditions& conditions);

}  // namespace ingot
