#include "server/learn/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ingot::learn {
namespace {

// What is usual counts as this many sampled matches, and never for less than this share, so that
// a level that training took for a mismatch can still win its way back.
constexpr double kUsualMatches = 40;
constexpr double kUsualShare = 0.2;

// Of the entities that share a value, at least this share are taken to be different ones.
constexpr double kLeastCoincidence = 0.05;
constexpr double kLeastCoincidenceOfTitles = 0.005;

constexpr float kLeastStepBits = 0.5;  // From one step of a title's similarity to the next.

// A comparison's outcomes: the levels below Level::kSimilar, then the steps of similarity.
constexpr size_t kFirstStep = static_cast<size_t>(Level::kSimilar);

// How often matches usually have each outcome. The first, a missing value, is not counted.
std::vector<double> UsualOutcomes(Kind kind) {
  if (kind == Kind::kText) return {0, 30, 0, 0, 0, 0, 10, 8, 6, 6, 6, 6, 7, 7, 7, 7};
  if (IsProse(kind)) return {0, 30, 0, 0, 0, 0, 1, 2, 4, 6, 7, 8, 9, 10, 11, 12};
  if (kind == Kind::kNumber) return {0, 50, 0, 0, 0, 0, 20, 10, 8, 6, 6};
  if (IsCode(kind)) return {0, 70, 12, 2, 4, 1, 11};
  return {0, 62, 10, 5, 4, 2, 5, 3, 3, 3, 3};
}

size_t OutcomeOf(const Likeness& likeness, size_t outcomes) {
  if (likeness.level != Level::kSimilar) return static_cast<size_t>(likeness.level);
  return std::min<size_t>(kFirstStep + likeness.similarity * (outcomes - kFirstStep), outcomes - 1);
}

// An outcome's chance among matches and among other pairs.
struct Chances {
  float Bits() const { return std::log2(same / different); }

  double same = 0;
  double different = 0;
};

// Pools neighbouring steps until more similarity never weighs less.
std::vector<float> RisingBits(absl::Span<const Chances> steps) {
  std::vector<std::pair<Chances, size_t>> runs;
  for (Chances run : steps) {
    size_t length = 1;
    for (; !runs.empty() && runs.back().first.Bits() > run.Bits(); runs.pop_back()) {
      run.same += runs.back().first.same;
      run.different += runs.back().first.different;
      length += runs.back().second;
    }
    runs.emplace_back(run, length);
  }
  std::vector<float> bits;
  for (const auto& [run, length] : runs) bits.insert(bits.end(), length, run.Bits());
  return bits;
}

// Things with like titles have like descriptions, authors and brands, so those count for what they
// add to the title.
bool FollowsTitle(Kind kind) { return IsOneOf(kind, Kind::kText, Kind::kWord); }

// For each comparison and outcome, the pairs that have it.
std::vector<std::vector<Chances>> CountOutcomes(const Extractor& extractor, const Sample& sample) {
  std::vector<std::vector<Chances>> counts;
  for (const Input& input : extractor.inputs())
    counts.emplace_back(UsualOutcomes(input.kind).size());
  for (const Seeker& seeker : sample.seekers) {
    for (const Pair& pair : seeker.pairs) {
      const double same = pair.as_match;
      const double different = pair.weight * (1 - pair.belief);
      for (size_t i = 0; i < counts.size(); ++i) {
        Chances& count = counts[i][OutcomeOf(pair.likenesses[i], counts[i].size())];
        count.same += same;
        if (!FollowsTitle(extractor.kind(i)) || !pair.impression.unrelated) {
          count.different += different;
        }
      }
    }
  }
  return counts;
}

std::vector<Chances> ToChances(Kind kind, std::vector<Chances> counts, double unit) {
  const std::vector<double> usual = UsualOutcomes(kind);
  Chances total;
  for (size_t i = 1; i < counts.size(); ++i) {
    total.same += counts[i].same;
    total.different += counts[i].different;
  }
  const double usual_total = std::accumulate(usual.begin(), usual.end(), 0.0);
  const double assumed = kUsualMatches * unit + total.same * kUsualShare / (1 - kUsualShare);
  const double one_pair = 2 * unit;
  for (size_t i = 1; i < counts.size(); ++i) {
    Chances& count = counts[i];
    count.same = (count.same + assumed * usual[i] / usual_total) / (total.same + assumed);
    count.different = (count.different + one_pair) / (total.different + one_pair * counts.size());
  }
  return counts;
}

// A value that many hold is weak evidence only so far as they are different entities. Where they
// are one entity many times over, it is as good as a rare one.
std::vector<float> ExactBits(const Population& population, const Sample& sample, size_t comparison,
                             double chance_among_matches) {
  struct Band {
    double pairs = 0;
    double matches = 0;
  };
  std::vector<Band> bands(1);
  for (const Seeker& seeker : sample.seekers) {
    const Value value = population[seeker.number].value(comparison);
    const uint32_t others = value.missing() ? 0 : population.Holders(comparison, value) - 1;
    if (others == 0) continue;
    const size_t band = std::lround(std::log2(others) / kCrowdStep);
    if (band >= bands.size()) bands.resize(band + 1);
    bands[band].pairs += sample.unit * others;
    for (const Pair& pair : seeker.pairs) {
      if (pair.as_match > 0 && pair.likenesses[comparison].level == Level::kExact)
        bands[band].matches += pair.as_match;
    }
  }
  const double if_unique = std::log2(chance_among_matches * (population.Filled(comparison) + 1));
  const Kind kind = population.extractor().kind(comparison);
  const double least =
      IsProse(kind) && IsNaming(kind) ? kLeastCoincidenceOfTitles : kLeastCoincidence;
  std::vector<float> bits;
  for (const Band& band : bands) {
    const double matched = std::min(band.matches / (band.pairs + 4 * sample.unit), 1.0);
    const double coincidence = 1 - (1 - least) * matched;
    bits.push_back(std::max(if_unique - kCrowdStep * bits.size() - std::log2(coincidence), 0.0));
  }
  // A rarer value is never weaker evidence.
  for (size_t i = bits.size() - 1; i > 0; --i) bits[i - 1] = std::max(bits[i - 1], bits[i]);
  return bits;
}

Weights ToWeights(const Population& population, const Sample& sample, size_t comparison,
                  const std::vector<Chances>& chances) {
  const Kind kind = population.extractor().kind(comparison);
  const auto at = [&](Level level) { return chances[static_cast<size_t>(level)]; };
  Weights weights{.exact = ExactBits(population, sample, comparison, at(Level::kExact).same),
                  .similar = RisingBits(absl::MakeConstSpan(chances).subspan(kFirstStep))};
  const bool has_title = population.extractor().Has([](Kind any) { return any == Kind::kTitle; });
  if (FollowsTitle(kind) && has_title) {
    const float added = std::max(at(Level::kExact).Bits(), kNearMissBits);
    for (float& bits : weights.exact) bits = std::min(bits, added);
  }
  std::vector<float>& similar = weights.similar;
  float& if_unique = weights.exact.front();
  if (IsProse(kind)) {
    // The closer of two titles has to win, even where training saw no difference.
    for (size_t i = 1; i < similar.size() && IsNaming(kind); ++i) {
      similar[i] = std::max<float>(similar[i], similar[i - 1] + kLeastStepBits);
    }
    // Prose is seldom equal, which is no reason to think less of it when it is.
    if_unique = std::max(if_unique, similar.back() + kNearMissBits);
  }
  // Scoring bounds these too, but the model should show what counts.
  const float most = std::max(if_unique - kNearMissBits, 0.0F);
  const auto bits = [&](Level level) {
    return at(level).same > 0 ? std::min(at(level).Bits(), most) : 0;
  };
  for (float& step : similar) step = std::min(step, most);
  weights.typo = bits(Level::kTypo);
  weights.part = bits(Level::kPart);
  if (kind != Kind::kPhone) weights.two_typos = bits(Level::kTwoTypos);
  if (MaySwap(kind, kind)) weights.swapped = bits(Level::kSwapped);
  return weights;
}

}  // namespace

std::vector<Weights> EstimateWeights(const Population& population, const Sample& sample) {
  const Extractor& extractor = population.extractor();
  const std::vector<std::vector<Chances>> counts = CountOutcomes(extractor, sample);
  std::vector<Weights> weights;
  for (size_t i = 0; i < extractor.size(); ++i) {
    weights.push_back(
        ToWeights(population, sample, i, ToChances(extractor.kind(i), counts[i], sample.unit)));
  }
  return weights;
}

}  // namespace ingot::learn
