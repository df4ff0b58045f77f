// An old version of a record, in the terms of a later model.
#pragma once

#include "server/model/schema.h"
#include "server/record/golden.h"

namespace ingot {

// Converts the values of `golden`, stored under `then`, as a change to `now` would have. What has
// no place there, or does not fit its new type, is left out.
Golden Translate(const Schema& then, const Schema& now, Golden golden);

}  // namespace ingot
