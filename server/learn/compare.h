// How alike two entities' values are, before any weight is put on it.
#pragma once

#include <array>
#include <cstdint>

#include "server/learn/population.h"

namespace ingot::learn {

// The first that applies counts. v1::Weights says what each means.
enum class Level : uint8_t { kMissing, kExact, kTypo, kPart, kTwoTypos, kSwapped, kSimilar };

struct Likeness {
  bool agrees() const { return level == Level::kSimilar ? is_alike : level != Level::kMissing; }
  bool differs() const { return level == Level::kSimilar && !is_alike; }

  Level level = Level::kMissing;
  bool is_alike = false;  // At Level::kSimilar: more similar than unrelated values get by chance.
  float similarity = 0;   // From 0 to 1, at Level::kSimilar.
  // Log2 of how many others hold the commoner of the two values. Zero until MeasureCrowds.
  float crowd = 0;
};

// For each comparison.
using Likenesses = std::array<Likeness, kMaxComparisons>;

// The same either way round.
Likenesses Compare(const Population& population, const Subject& a, const Subject& b);

// Fills in the crowds of values that agree, as they would be in a population `scale` times the
// size. Apart from Compare, because it misses the cache and most pairs are lost without it.
void MeasureCrowds(const Population& population, const Subject& a, const Subject& b, float scale,
                   Likenesses& likenesses);

}  // namespace ingot::learn
