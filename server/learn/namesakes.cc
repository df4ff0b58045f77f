#include "server/learn/namesakes.h"

#include <algorithm>
#include <array>

namespace ingot::learn {
namespace {

// A comparison is steady if it differs for less than this share of the entities with sure pairs.
constexpr double kUnsteadyShare = 0.25;

// One category is a typo away from the next, as years are.
bool Conflicts(Kind kind, const Likeness& likeness) {
  return likeness.differs() || (kind == Kind::kCategory && (likeness.level == Level::kTypo ||
                                                            likeness.level == Level::kTwoTypos));
}

bool SharesMoreThanName(const Extractor& extractor, const Pair& pair) {
  for (size_t i = 0; i < extractor.size(); ++i) {
    const Kind kind = extractor.kind(i);
    if (!IsNaming(kind) && !IsIncidental(kind) && pair.likenesses[i].agrees()) return true;
  }
  return false;
}

std::array<bool, kMaxComparisons> FindSteady(const Extractor& extractor, const Sample& sample) {
  std::array<double, kMaxComparisons> compared = {};
  std::array<double, kMaxComparisons> conflicts = {};
  for (const Seeker& seeker : sample.seekers) {
    // Every seeker counts alike, or one common title would outvote all the rare ones.
    const double sure = std::ranges::count_if(seeker.pairs, &Pair::sure);
    for (const Pair& pair : seeker.pairs) {
      for (size_t i = 0; pair.sure && i < extractor.size(); ++i) {
        if (pair.likenesses[i].level != Level::kMissing) compared[i] += 1 / sure;
        if (Conflicts(extractor.kind(i), pair.likenesses[i])) conflicts[i] += 1 / sure;
      }
    }
  }
  std::array<bool, kMaxComparisons> steady = {};
  for (size_t i = 0; i < extractor.size(); ++i) {
    steady[i] = IsIncidental(extractor.kind(i)) && conflicts[i] < kUnsteadyShare * compared[i];
  }
  return steady;
}

}  // namespace

void DoubtNamesakes(const Extractor& extractor, Sample& sample) {
  const std::array<bool, kMaxComparisons> steady = FindSteady(extractor, sample);
  for (Seeker& seeker : sample.seekers) {
    for (Pair& pair : seeker.pairs) {
      if (SharesMoreThanName(extractor, pair)) continue;
      for (size_t i = 0; i < extractor.size(); ++i) {
        if (!steady[i] || !Conflicts(extractor.kind(i), pair.likenesses[i])) continue;
        pair.sure = false;
        pair.impression.doubtful = true;
        pair.impression.plainly_different = true;
      }
    }
  }
}

}  // namespace ingot::learn
