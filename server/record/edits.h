// Stewards' edits, which lie over what the sources say until they are released. They are the
// statements of an entity of kStewardSource: a withdrawn value there is a blank that was set.
#pragma once

#include "absl/strings/string_view.h"
#include "server/model/schema.h"
#include "server/record/contest.h"
#include "server/record/golden.h"
#include "server/record/record.h"

namespace ingot {

// Lays the record's edits over the sources' `golden`. After a merge the later edit wins.
void OverlayEdits(const Schema& schema, const Record& record, Golden& golden, Losses* losses);

// Takes back the edits of a field or a group's member; with a `key`, of that item only. Returns
// whether there were any.
bool ReleaseEdits(const Field& field, absl::string_view key, Entity& steward);

}  // namespace ingot
