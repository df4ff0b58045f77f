// A v1::Learned, checked and in plain form, and the arithmetic of its scores. learned.proto says
// what each setting means. All weights are in bits.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "server/learn/compare.h"
#include "server/learn/features.h"

namespace ingot::learn {

inline constexpr size_t kMaxKeys = 64;

// From one of Weights::exact to the next, a value's holders grow by this power of two.
inline constexpr float kCrowdStep = 2;

// However rare a near miss is, it says this much less than equality would.
inline constexpr float kNearMissBits = 1;

struct Overlap {
  size_t with = 0;  // A comparison.
  float agree = 0;
  float differ = -std::numeric_limits<float>::infinity();
};

struct Weights {
  float Of(const Likeness& likeness) const;

  std::vector<float> exact;  // Not empty.
  float typo = 0;
  float part = 0;
  float two_typos = 0;
  float swapped = 0;
  std::vector<float> similar;  // Not empty.
  std::vector<Overlap> overlaps;
};

// Entities are candidates if they share all these comparisons' values, or any one of their words.
struct Key {
  std::vector<size_t> comparisons;
  bool by_word = false;
};

struct Model {
  Extractor extractor;
  std::vector<Weights> weights;  // For each comparison.
  std::vector<Key> keys;
  float prior = 0;
  float same_source = 0;
  std::optional<float> lookalikes;
  float link = 0;
  float review = 0;
  size_t trained_on = 0;
  std::string note;
};

// What each comparison says about two entities or groups.
struct Evidence {
  std::array<float, kMaxComparisons> alone = {};  // As if there were no other comparison.
  std::array<float, kMaxComparisons> bits = {};   // Less what a stronger one has said already.
  std::array<Likeness, kMaxComparisons> likenesses;
};

// Log2 of the odds that two sides are the same, and its parts.
struct Score {
  float total = 0;  // The sum of all below.
  float prior = 0;
  float same_source = 0;
  float lookalikes = 0;  // What was taken off because they may only look alike.
  Evidence evidence;     // Each comparison's share, and its level in the pair that agreed best.
};

// Leaves the bits to AddUp.
Evidence Weigh(const Model& model, const Likenesses& likenesses);

// Completes a score that has its prior, its same_source and the weights from Weigh.
void AddUp(const Model& model, Score& score);

}  // namespace ingot::learn
