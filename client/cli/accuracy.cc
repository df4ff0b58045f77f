#include "client/cli/accuracy.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

namespace ingot::cli {
namespace {

using Label = absl::string_view Placed::*;
using Stretch = std::span<const Placed>;

int64_t PairsIn(Stretch stretch) { return std::ssize(stretch) * (std::ssize(stretch) - 1) / 2; }

double Ratio(int64_t part, int64_t whole) {
  return std::nearbyint(1e4 * part / std::max<int64_t>(whole, 1)) / 1e4;
}

// The stretches of `sorted` that share a label. An empty label is shared with none.
std::vector<Stretch> StretchesOf(Stretch sorted, Label label) {
  std::vector<Stretch> stretches;
  for (size_t start = 0, end = 1; start < sorted.size(); start = end++) {
    const absl::string_view shared = sorted[start].*label;
    while (end < sorted.size() && !shared.empty() && sorted[end].*label == shared) ++end;
    stretches.push_back(sorted.subspan(start, end - start));
  }
  return stretches;
}

struct Tally {
  int64_t pairs = 0;
  int64_t agreed = 0;
  std::vector<Mistake> worst;
};

// Counts the pairs that share `whole`, and those of them that share `part` too.
Tally TallyPairs(std::vector<Placed>& entities, Label whole, Label part, size_t worst) {
  std::sort(entities.begin(), entities.end(), [&](const Placed& a, const Placed& b) {
    return std::tie(a.*whole, a.*part, a.entity) < std::tie(b.*whole, b.*part, b.entity);
  });
  Tally tally;
  std::vector<std::pair<int64_t, Stretch>> faulty;
  for (const Stretch stretch : StretchesOf(entities, whole)) {
    int64_t agreed = 0;
    for (const Stretch each : StretchesOf(stretch, part)) agreed += PairsIn(each);
    tally.pairs += PairsIn(stretch);
    tally.agreed += agreed;
    if (agreed < PairsIn(stretch)) faulty.emplace_back(PairsIn(stretch) - agreed, stretch);
  }
  std::stable_sort(faulty.begin(), faulty.end(),
                   [](auto& a, auto& b) { return a.first > b.first; });
  faulty.resize(std::min(faulty.size(), worst));
  for (const auto& [pairs, stretch] : faulty) {
    Mistake& mistake =
        tally.worst.emplace_back(Mistake{std::string(stretch.front().*whole), pairs});
    for (const Stretch each : StretchesOf(stretch, part)) {
      std::vector<std::string>& names = mistake.parts.emplace_back();
      for (const Placed& placed : each) names.emplace_back(placed.entity);
    }
    std::sort(mistake.parts.begin(), mistake.parts.end(), [](const auto& a, const auto& b) {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    });
  }
  return tally;
}

}  // namespace

double Accuracy::precision() const { return Ratio(right_pairs, linked_pairs); }
double Accuracy::recall() const { return Ratio(right_pairs, true_pairs); }
double Accuracy::f1() const { return Ratio(2 * right_pairs, linked_pairs + true_pairs); }

Accuracy MeasureAccuracy(std::vector<Placed> entities, size_t worst) {
  Tally linked = TallyPairs(entities, &Placed::record, &Placed::cluster, worst);
  Tally real = TallyPairs(entities, &Placed::cluster, &Placed::record, worst);
  return {real.pairs, linked.pairs, linked.agreed, std::move(linked.worst), std::move(real.worst)};
}

}  // namespace ingot::cli
