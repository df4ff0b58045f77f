// The central rule: a record is computed from the entities linked to it, and from stewards' edits.
#pragma once

#include "server/model/schema.h"
#include "server/record/contest.h"
#include "server/record/golden.h"
#include "server/record/record.h"

namespace ingot {

// What `record` shows under `schema`, which has every field that its entities hold. A record with
// no link keeps the values that it last showed, unless they went to another in a merge.
Golden Compute(const Schema& schema, const Record& record, Losses* losses = nullptr);

}  // namespace ingot
