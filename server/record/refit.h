// Stored values from one model to the next.
#pragma once

#include "absl/status/status.h"
#include "server/model/schema.h"
#include "server/record/record.h"

namespace ingot {

// Makes the values of `record`, which follow `from`, follow `to`: converts those whose type
// changed, and removes those of dropped fields if `may_drop`. Gives the values that the record
// would keep if it had no link. FailedPrecondition names a value that does not fit, and leaves the
// entities of no use.
absl::StatusOr<Golden> Refit(const Schema& from, const Schema& to, bool may_drop, Record& record);

}  // namespace ingot
