// A hash of two numbers, for keys that live only in memory and for repeatable random choices.
#pragma once

#include <cstdint>

namespace ingot::learn {

// Ends as SplitMix64 does. Not KeyHasher::Extend, as a call costs too much for each pair of fields.
constexpr uint64_t Mix(uint64_t a, uint64_t b) {
  uint64_t bits = (a + 1) * 0x9E3779B97F4A7C15 + b;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace ingot::learn
