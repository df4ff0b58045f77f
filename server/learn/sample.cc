#include "server/learn/sample.h"

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "server/learn/blocking.h"
#include "server/learn/mix.h"

namespace ingot::learn {
namespace {

constexpr size_t kSeekers = 4000;
constexpr size_t kClosest = 24;  // Of a seeker's neighbours, all of which are taken.
constexpr size_t kDrawn = 12;    // Of the other neighbours, and again of the strangers.
constexpr size_t kPairedComparisons = 8;

// An index of only the seekers' blocks, which is far smaller than one of all.
BlockIndex IndexBlocksOf(const std::vector<Seeker>& seekers, const Population& population,
                         absl::Span<const Key> keys, const Runner& runner) {
  constexpr size_t kFilterBits = 1 << 22;
  std::vector<bool> sought(kFilterBits);
  for (const Seeker& seeker : seekers) {
    const Subject subject = population[seeker.number];
    for (const Key& key : keys) {
      const size_t first = key.comparisons.front();
      const bool is_one_value = !key.by_word && key.comparisons.size() == 1;
      for (const IndexKey block : BlocksOf({&key, 1}, subject)) {
        if (is_one_value && population.Holders(first, subject.value(first)) > kSearchBudget) break;
        sought[block % kFilterBits] = true;
      }
    }
  }
  BlockIndex index;
  index.AddAll(
      population, keys, [&](IndexKey block) -> bool { return sought[block % kFilterBits]; },
      runner);
  return index;
}

Pair MakePair(const Population& population, Number a, Number b, double weight) {
  Pair pair{.other = b, .weight = static_cast<float>(weight)};
  pair.likenesses = Compare(population, population[a], population[b]);
  MeasureCrowds(population, population[a], population[b], 1, pair.likenesses);
  pair.impression = ImpressionOf(population.extractor(), pair.likenesses);
  return pair;
}

void DrawPairs(const Population& population, std::vector<Number> neighbors, double unit,
               Seeker& seeker) {
  const auto add = [&](Number other, double stands_for) {
    seeker.pairs.push_back(MakePair(population, seeker.number, other, unit * stands_for));
  };
  seeker.pairs.reserve(kClosest + 2 * kDrawn);
  const size_t closest = std::min(neighbors.size(), kClosest);
  for (size_t i = 0; i < closest; ++i) add(neighbors[i], 1);

  const size_t rest = neighbors.size() - closest;
  const std::vector<uint32_t> drawn = SpreadSample(rest, kDrawn);
  for (const uint32_t i : drawn) add(neighbors[closest + i], 1.0 * rest / drawn.size());

  neighbors.push_back(seeker.number);
  for (size_t i = 0; i < kDrawn; ++i) {
    const Number other = Mix(seeker.number, i) % population.end();
    if (std::ranges::find(neighbors, other) == neighbors.end()) {
      add(other, 1.0 * population.end() / kDrawn);
    }
  }
}

// Marks the known pairs that were drawn, and adds the others.
void AddKnown(const Population& population, absl::Span<const KnownPair> known, Sample& sample) {
  absl::flat_hash_map<Number, size_t> places;
  for (size_t i = 0; i < sample.seekers.size(); ++i) places[sample.seekers[i].number] = i;
  const auto mark = [&](Number a, Number b, bool same) {
    if (!places.contains(a)) return false;
    bool found = false;
    for (Pair& pair : sample.seekers[places[a]].pairs) {
      if (pair.other == b) pair.known = same;
      found |= pair.other == b;
    }
    return found;
  };
  for (const uint32_t i : SpreadSample(known.size(), kSeekers * kClosest)) {
    const auto [a, b, same] = known[i];
    if (a == b || !population.Holds(a) || !population.Holds(b)) continue;
    const bool forth = mark(a, b, same);
    if (mark(b, a, same) || forth) continue;
    sample.seekers.push_back({a, {MakePair(population, a, b, 1)}});
    sample.seekers.back().pairs.back().known = same;
  }
}

}  // namespace

std::vector<double> ChancesOfEquality(const Population& population) {
  const std::vector<uint32_t> rows = SpreadSample(population.end(), kSeekers);
  std::vector<double> chances;
  for (size_t i = 0; i < population.extractor().size(); ++i) {
    double others = 1;
    double pairs = 1;
    for (const Number row : rows) {
      const Value value = population[row].value(i);
      if (value.missing()) continue;
      others += population.Holders(i, value) - 1;
      pairs += population.Filled(i);
    }
    chances.push_back(others / pairs);
  }
  return chances;
}

std::vector<Key> PossibleKeys(const Population& population) {
  const std::vector<double> chances = ChancesOfEquality(population);
  std::vector<size_t> order(chances.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](size_t i) { return population.Filled(i) * std::log2(chances[i]); });
  std::vector<Key> keys;
  Key words{.by_word = true};
  for (size_t i = 0; i < order.size(); ++i) {
    if (HasWords(population.extractor().kind(order[i]))) words.comparisons.push_back(order[i]);
    keys.push_back({{order[i]}});
    for (size_t j = 0; j < i && i < kPairedComparisons; ++j) keys.push_back({{order[j], order[i]}});
  }
  if (!words.comparisons.empty()) keys.push_back(words);
  return keys;
}

Sample DrawSample(const Population& population, absl::Span<const Key> keys,
                  absl::Span<const KnownPair> known, const Runner& runner) {
  Sample sample;
  for (const Number row : SpreadSample(population.end(), kSeekers)) sample.seekers.push_back({row});
  // A half, as each pair can be drawn from either end.
  if (!sample.seekers.empty()) sample.unit = 0.5 * population.end() / sample.seekers.size();
  const BlockIndex index = IndexBlocksOf(sample.seekers, population, keys, runner);
  RunEach(runner, sample.seekers.size(), [&](size_t i) {
    Seeker& seeker = sample.seekers[i];
    const Blocks blocks = BlocksOf(keys, population[seeker.number]);
    DrawPairs(population, index.Neighbors(blocks, seeker.number), sample.unit, seeker);
  });
  AddKnown(population, known, sample);
  return sample;
}

}  // namespace ingot::learn
