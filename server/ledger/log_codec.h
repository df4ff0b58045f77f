// The stored form of a log entry. Its sequence follows from its place in its block.
#pragma once

#include "server/ledger/log.h"
#include "server/ledger/record_codec.h"

namespace ingot {

template <class Io>
void Code(Io& io, CollectionDiff& diff) {
  io(diff.field, diff.ended, diff.put, diff.order);
}

template <class Io>
void Code(Io& io, LogEntry& entry) {
  io(entry.record, entry.version, entry.time, entry.model_version, entry.before, entry.after,
     entry.previous, entry.leap, entry.authorship.action, entry.authorship.by,
     entry.authorship.reason, entry.authorship.other, entry.authorship.caller, entry.diff.linked,
     entry.diff.unlinked, entry.diff.cells, entry.diff.collections, entry.image);
}

}  // namespace ingot
