// What a write may not do to a record.
#pragma once

#include "server/model/problem.h"
#include "server/model/schema.h"
#include "server/record/golden.h"
#include "server/record/record.h"

namespace ingot {

// Refuses a record that comes to life without a required field, or loses one. A record that
// already lacks the field may go on lacking it.
MaybeProblem CheckRequired(const Schema& schema, const Golden& before, const Golden& after);

// Refuses to grow `record`, whose entities now give `after`, past a limit.
MaybeProblem CheckLimits(const Schema& schema, const Record& record, const Golden& after);

}  // namespace ingot
