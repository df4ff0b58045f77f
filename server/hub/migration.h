// Carrying a change of model to the stored records and the index.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Checks that every stored record can follow `next`, and counts those that would change.
absl::StatusOr<int64_t> SurveyMigration(const Transaction& txn, const CompiledModel& next,
                                        bool may_drop);

// Moves the domain to `next`, which has passed the survey. The intent is committed first and the
// records follow in bounded commits, so a crash leaves the old model or work for FinishMigration.
// Readers see the old model until `txn` is committed.
absl::Status Migrate(Transaction& txn, std::shared_ptr<const CompiledModel> next,
                     std::string actor);

// Goes on with the migration in the transaction's head.
absl::Status FinishMigration(Transaction& txn);

}  // namespace ingot
