// What the checks of one domain share.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/upkeep_service.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"
#include "server/upkeep/index_digest.h"

namespace ingot {

// Counts findings, and keeps the first of them. None may hold a field's value or a source's id.
class Findings {
 public:
  explicit Findings(v1::StoreReport& report) : report_(report) {}

  void Add(absl::string_view subject, absl::string_view problem);

  // Makes a finding of damage, and gives back any other error, which ends the checks.
  absl::Status AddDamage(absl::string_view subject, const absl::Status& status);

  // Makes a finding if a stored counter is not what was counted.
  void Count(absl::string_view what, int64_t stored, int64_t counted);

 private:
  v1::StoreReport& report_;
};

// A check gives an error only if it cannot go on.
struct Audit {
  Hub& hub;
  Transaction& txn;  // A scratch one, which is only read.
  v1::StoreReport& report;
  Findings findings{report};
  IndexDigest due;  // What the index should hold, by all that has been read so far.

  const Head& head() const { return txn.base().head; }
  const storage::Snapshot& snapshot() const { return *txn.base().snapshot; }
};

// Each record against its entities, its history, and the head's counters.
absl::Status CheckRecords(Audit& audit);

// The first thing that is wrong with a record's chain of versions, as DataLoss. Counts them.
absl::Status CheckHistory(Audit& audit, LogReader& log, const Record& record);

// The log as a whole. After CheckRecords.
absl::Status CheckLog(Audit& audit);

absl::Status CheckQuarantine(Audit& audit);
absl::Status CheckReviews(Audit& audit);
absl::Status CheckChannels(Audit& audit);
absl::Status CheckAnswers(Audit& audit);
absl::Status CheckModels(Audit& audit);

}  // namespace ingot
