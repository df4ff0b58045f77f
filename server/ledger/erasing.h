// The versions that an erasure makes.
#pragma once

#include "server/ledger/log.h"

namespace ingot {

// Such a version either erases its record, or changes nothing and tells consumers to take the whole
// record anew, because erased values have been taken out of its history.
inline bool Erases(Action action) { return action == Action::kErase || action == Action::kPrune; }

}  // namespace ingot
