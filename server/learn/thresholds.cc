#include "server/learn/thresholds.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/learn/codes.h"

namespace ingot::learn {
namespace {

// Titles come in families if this share of the entities has a sibling.
constexpr double kFamilyShare = 0.1;

// There is no gap if the pairs within this many bits of even odds are this share of the matches.
constexpr float kGapBits = 4;
constexpr double kBlurShare = 0.5;

constexpr float kLeastReview = -4;        // One match in 17 pairs is not worth a person's time.
constexpr double kReviewYield = 1.0 / 3;  // The share of a queue that should be matches.
constexpr double kFreeReviews = 10;       // A queue this short may hold none.
constexpr float kScoreStep = 0.1;         // What a model's numbers are rounded to.

bool AreSiblings(const Population& population, Number number, const Pair& pair) {
  for (size_t i = 0; i < population.extractor().size(); ++i) {
    if (population.extractor().kind(i) == Kind::kTitle && pair.likenesses[i].is_alike &&
        CodesClash(population[number].value(i), population[pair.other].value(i))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool SiblingsBlurMatches(const Population& population, const Sample& sample, double matches) {
  double in_families = 0;
  double in_gap = 0;
  for (const Seeker& seeker : sample.seekers) {
    bool has_sibling = false;
    for (const Pair& pair : seeker.pairs) {
      has_sibling = has_sibling || AreSiblings(population, seeker.number, pair);
      if (std::abs(pair.score) < kGapBits) in_gap += pair.weight;
    }
    in_families += has_sibling ? 1 : 0;
  }
  return in_families > kFamilyShare * sample.seekers.size() && in_gap > kBlurShare * matches;
}

float ChooseReview(const Sample& sample, float link, double matches) {
  std::vector<const Pair*> band;
  for (const Seeker& seeker : sample.seekers) {
    for (const Pair& pair : seeker.pairs) {
      if (pair.score >= kLeastReview && pair.score < link && !pair.outdone) band.push_back(&pair);
    }
  }
  std::ranges::stable_sort(band, {}, [](const Pair* pair) { return -pair->score; });
  double filed = 0;
  double expected = 0;
  for (const Pair* pair : band) {
    filed += pair->weight;
    // A lookalike's score is only a bound, and few of them match.
    if (!pair->looks_alike) expected = std::min(expected + pair->weight * pair->belief, matches);
    // One sampled pair can stand for many, and alone says little about the band.
    const double spare = kFreeReviews + (matches > 0 ? sample.unit * kFreeReviews : 0);
    if (filed > spare + expected / kReviewYield) return std::min(pair->score + kScoreStep, link);
  }
  return kLeastReview;
}

}  // namespace ingot::learn
