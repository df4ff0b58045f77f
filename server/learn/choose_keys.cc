#include "server/learn/choose_keys.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "server/learn/blocking.h"

namespace ingot::learn {
namespace {

constexpr size_t kLeastKeys = 4;
constexpr size_t kMostKeys = 12;

// A key has to find this share of the matches, for each million entities and unit of cost.
constexpr double kLeastGain = 0.002;
// Filing an entity in one block, the unit of cost, takes as long as this many neighbours do.
constexpr double kNeighborsPerBlock = 1;
// A second key to the same match is worth this much, for the sake of matches not in the sample.
constexpr double kSpareWorth = 0.02;
constexpr double kLeastBelief = 0.01;

// A pair that should be found.
struct Target {
  double worth;
  std::bitset<kMaxKeys> found_by;
};

std::vector<Target> FindTargets(const Population& population, const Sample& sample,
                                absl::Span<const Key> keys) {
  std::vector<Target> targets;
  for (const Seeker& seeker : sample.seekers) {
    // Every seeker counts alike: a large cluster needs only some of its pairs.
    double mates = 1;
    for (const Pair& pair : seeker.pairs) mates += pair.belief * pair.weight / sample.unit;
    for (const Pair& pair : seeker.pairs) {
      if (pair.belief < kLeastBelief) continue;
      Target& target = targets.emplace_back(Target{pair.belief * pair.weight / mates});
      for (size_t i = 0; i < keys.size(); ++i) {
        const Blocks own = BlocksOf(keys.subspan(i, 1), population[seeker.number]);
        const Blocks other = BlocksOf(keys.subspan(i, 1), population[pair.other]);
        target.found_by[i] = std::ranges::find_first_of(own, other) != own.end();
      }
    }
  }
  return targets;
}

// For one entity: its blocks, and the different entities that it meets in them.
double CostOf(const Key& key, const Population& population, const Sample& sample) {
  double cost = 0;
  for (const Seeker& seeker : sample.seekers) {
    const size_t blocks = BlocksOf({&key, 1}, population[seeker.number]).size();
    cost += blocks;
    if (key.by_word) cost += blocks / kNeighborsPerBlock;
    if (key.by_word || blocks == 0) continue;
    for (const Pair& pair : seeker.pairs) {
      const auto is_equal = [&](size_t i) { return pair.likenesses[i].level == Level::kExact; };
      if (std::ranges::all_of(key.comparisons, is_equal)) {
        cost += (1 - pair.belief) * pair.weight / sample.unit / kNeighborsPerBlock;
      }
    }
  }
  return 1 + cost / std::max<size_t>(sample.seekers.size(), 1);
}

}  // namespace

std::vector<Key> ChooseKeys(const Population& population, const Sample& sample,
                            absl::Span<const Key> possible) {
  std::vector<Target> targets = FindTargets(population, sample, possible);
  double total = 0;
  for (const Target& target : targets) total += target.worth;
  std::vector<double> costs;
  for (const Key& key : possible) costs.push_back(CostOf(key, population, sample));

  std::vector<Key> chosen;
  std::bitset<kMaxKeys> taken;
  std::array<int, kMaxComparisons> uses = {};
  while (chosen.size() < std::min(kMostKeys, possible.size())) {
    std::vector<double> merits(possible.size());
    for (size_t i = 0; i < possible.size(); ++i) {
      // Where no match speaks for any key, those on fields that are not yet used come first.
      double gain = kSpareWorth * sample.unit;
      for (const size_t comparison : possible[i].comparisons) gain /= 1 + uses[comparison];
      for (const Target& target : targets) gain += target.found_by[i] ? target.worth : 0;
      merits[i] = taken[i] ? -1 : gain / costs[i];
    }
    const size_t best = std::ranges::max_element(merits) - merits.begin();
    if (chosen.size() >= kLeastKeys &&
        merits[best] < total * kLeastGain * population.size() / 1e6) {
      break;
    }
    taken[best] = true;
    for (const size_t comparison : possible[best].comparisons) ++uses[comparison];
    chosen.push_back(possible[best]);
    for (Target& target : targets) target.worth *= target.found_by[best] ? kSpareWorth : 1;
  }
  return chosen;
}

}  // namespace ingot::learn
