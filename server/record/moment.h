// When things were said.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace ingot {

// Nanoseconds since 1970, in UTC.
using Nanos = int64_t;

inline constexpr Nanos kNever = std::numeric_limits<Nanos>::min();

// A write's place among the writes of its entity. The default comes before every write.
struct Moment {
  Nanos time = kNever;     // The write's `_time`, or its arrival if it has none.
  Nanos arrival = kNever;  // No two writes to a domain share one.

  bool happened() const { return arrival != kNever; }
  auto operator<=>(const Moment&) const = default;
};

// The two differ only after a repeat that must not gain on other entities, yet must still keep
// older writes of its own entity out.
struct Stamp {
  Moment since;      // Counts against other entities.
  Moment confirmed;  // Counts against this entity's late writes.

  bool happened() const { return since.happened(); }
  bool operator==(const Stamp&) const = default;
};

// A statement's place among those of all entities of a record.
struct Turn {
  Nanos time = kNever;
  uint32_t entity = 0;  // Its position in Record::entities, which settles equal times.
  Nanos arrival = kNever;

  static Turn Of(Moment moment, uint32_t entity) {
    return moment.happened() ? Turn{moment.time, entity, moment.arrival} : Turn{};
  }
  auto operator<=>(const Turn&) const = default;
};

}  // namespace ingot
