// A write onto an entity. Writes with a time leave the same values in any order of arrival.
#pragma once

#include "ingot/v1/model.pb.h"
#include "server/model/schema.h"
#include "server/record/entity.h"
#include "server/record/golden.h"
#include "server/record/moment.h"
#include "server/record/write.h"

namespace ingot {

// The terms on which one write counts.
struct Terms {
  Moment moment;
  bool whole = false;  // What the write leaves out is withdrawn.
  v1::Sends sends = v1::SENDS_UNSPECIFIED;
  // Whether earlier writes of the entity may yet be let in, which even a repeat must outdate.
  bool has_waiting = false;
};

// Applies a write, a delete included, to `entity`, whose record shows `shown`. Returns false if
// there is nothing to store, and the caller then drops its copy of the entity. The entity's link
// is the caller's to make or break.
bool ApplyWrite(const Schema& schema, const Write& write, const Terms& terms, const Golden& shown,
                Entity& entity);

// `write` without the fields in which the record has something.
Write OnlyGaps(const Schema& schema, Write write, const Golden& shown);

}  // namespace ingot
