// When a later write makes a quarantined one pointless.
#pragma once

#include "ingot/v1/entity.pb.h"
#include "server/hub/quarantine.h"
#include "server/model/schema.h"
#include "server/record/moment.h"

namespace ingot {

// Whether `later`, which was taken in at `moment`, is no older than the entry of the same entity
// and states all that it stated.
bool Supersedes(const Schema& schema, const v1::Entity& later, v1::WriteMode mode, Moment moment,
                const QuarantineEntry& entry);

}  // namespace ingot
