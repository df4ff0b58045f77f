#include "server/learn/matcher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "server/learn/mix.h"

namespace ingot::learn {
namespace {

constexpr size_t kComparedNeighbors = 20;
constexpr size_t kSpokesmen = 6;  // The entities of a group that are compared.

// Between groups, a comparison weighs a power mean of its pairs' odds. At 1 the best pair would
// decide and chain groups together; near 0 a few bad spellings would hide a good one.
constexpr double kGroupPower = 0.2;

// Of the same size as the vector of neighbours: GCC folds their code, and then warns of the sizes.
using Spokesmen = absl::InlinedVector<Subject, kComparedNeighbors>;

// The first entity, and others by a hash of their numbers, so that their order does not count.
Spokesmen SpokesmenOf(absl::Span<const Subject> group) {
  Spokesmen chosen(group.begin(), group.end());
  const size_t size = std::min(chosen.size(), kSpokesmen);
  std::ranges::partial_sort(chosen.begin() + 1, chosen.begin() + size, chosen.end(), {},
                            [](const Subject& subject) { return Mix(0, subject.number); });
  chosen.resize(size);
  return chosen;
}

}  // namespace

Matcher::Matcher(Model model, OnePerRecord one_per_record)
    : model_(std::move(model)),
      one_per_record_(std::move(one_per_record)),
      population_(model_.extractor) {}

Matcher::Matcher(Model model, OnePerRecord one_per_record, Population population,
                 const Runner& runner)
    : model_(std::move(model)),
      one_per_record_(std::move(one_per_record)),
      population_(std::move(population)) {
  index_.AddAll(
      population_, model_.keys, [](IndexKey) { return true; }, runner);
}

void Matcher::Add(Number number, Source source, std::string features) {
  Remove(number);
  population_.Add(number, source, std::move(features));
  index_.Add(BlocksOf(model_.keys, population_[number]), number);
}

void Matcher::Remove(Number number) {
  if (!population_.Holds(number)) return;
  index_.Remove(BlocksOf(model_.keys, population_[number]), number);
  population_.Remove(number);
}

std::vector<Candidate> Matcher::Candidates(const Subject& subject, Number below) const {
  const std::vector<Number> neighbors =
      index_.Neighbors(BlocksOf(model_.keys, subject), subject.number, below);
  if (neighbors.empty()) return {};
  population_.PrefetchHolders(subject);
  const bool is_alone = IsOnePerRecord(subject.source);
  absl::InlinedVector<Subject, kComparedNeighbors> others;
  for (const Number number : neighbors) {
    const Subject other = population_[number];
    if (is_alone && other.source == subject.source) continue;
    __builtin_prefetch(other.features.data());
    others.push_back(other);
    if (others.size() == kComparedNeighbors) break;
  }
  std::vector<Candidate> candidates;
  for (const Subject& other : others) {
    const float score = ScoreOf({&subject, 1}, {&other, 1}).total;
    if (score >= model_.review) candidates.push_back({other.number, score});
  }
  std::ranges::sort(candidates, {}, [](Candidate c) { return std::pair(-c.score, c.number); });
  return candidates;
}

Score Matcher::ScoreOf(absl::Span<const Subject> a, absl::Span<const Subject> b) const {
  Score score{.prior = Prior(),
              .same_source = SameSource(a, b),
              .evidence = a.size() + b.size() == 2 ? WeighPair(a[0], b[0]) : WeighGroups(a, b)};
  AddUp(model_, score);
  return score;
}

Evidence Matcher::WeighGroups(absl::Span<const Subject> a, absl::Span<const Subject> b) const {
  std::array<double, kMaxComparisons> odds = {};
  std::array<int, kMaxComparisons> pairs = {};
  Evidence best;
  const Spokesmen of_b = SpokesmenOf(b);
  for (const Subject& one : SpokesmenOf(a)) {
    for (const Subject& other : of_b) {
      const Evidence evidence = WeighPair(one, other);
      for (size_t i = 0; i < model_.weights.size(); ++i) {
        if (evidence.likenesses[i].level == Level::kMissing) continue;
        odds[i] += std::exp2(kGroupPower * evidence.alone[i]);
        if (pairs[i]++ > 0 && evidence.alone[i] <= best.alone[i]) continue;
        best.alone[i] = evidence.alone[i];
        best.likenesses[i] = evidence.likenesses[i];
      }
    }
  }
  for (size_t i = 0; i < model_.weights.size(); ++i) {
    if (pairs[i] > 1) best.alone[i] = std::log2(odds[i] / pairs[i]) / kGroupPower;
  }
  return best;
}

// A population that has outgrown its training has more strangers for each duplicate.
float Matcher::Prior() const {
  if (model_.trained_on == 0 || population_.size() <= model_.trained_on) return model_.prior;
  return model_.prior - std::log2(static_cast<float>(population_.size()) / model_.trained_on);
}

float Matcher::SameSource(absl::Span<const Subject> a, absl::Span<const Subject> b) const {
  if (model_.same_source == 0) return 0;
  absl::InlinedVector<Source, 4> shared;
  for (const Subject& subject : a) {
    if (std::ranges::find(shared, subject.source) == shared.end() &&
        std::ranges::find(b, subject.source, &Subject::source) != b.end()) {
      shared.push_back(subject.source);
    }
  }
  return model_.same_source * shared.size();
}

Evidence Matcher::WeighPair(const Subject& a, const Subject& b) const {
  Likenesses likenesses = Compare(population_, a, b);
  // Weights are for a population of the size of the training, so counts are scaled to that.
  const float size = std::max<size_t>(population_.size(), 1);
  MeasureCrowds(population_, a, b, model_.trained_on == 0 ? 1 : model_.trained_on / size,
                likenesses);
  return Weigh(model_, likenesses);
}

}  // namespace ingot::learn
