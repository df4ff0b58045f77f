#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "server/learn/estimate.h"

namespace ingot::learn {
namespace {

// Until data says otherwise, different entities that share one household value share another this
// often. The assumption counts as this many observations.
constexpr double kHouseholdShare = 0.5;
constexpr double kAssumedPairs = 3;

// An overlap is kept if agreement is this common, and this many times what chance gives.
constexpr double kLeastShare = 0.02;
constexpr double kLeastLift = 3;

// Values that go together this often also change together, as in a move.
constexpr double kTiedShare = 0.15;

struct Rate {
  void Add(double weight, bool hit) {
    all += weight;
    hits += hit ? weight : 0;
  }
  double Given(double assumed, double pairs) const {
    return (hits + assumed * pairs) / (all + pairs);
  }

  double hits = 0;
  double all = 0;
};

using Rates = std::array<Rate, kMaxComparisons>;

struct Tallies {
  Rates by_chance;   // Agreement among different entities.
  Rates in_matches;  // Agreement among matches.
  // When the first comparison agrees between different entities, the second does too.
  std::array<Rates, kMaxComparisons> agree_too;
  // When the first differs in a match, the second does too.
  std::array<Rates, kMaxComparisons> differ_too;
};

// Every seeker counts alike, however many others share its value. That stresses rare values, which
// are the ones that weigh enough to make a false match.
void TallyAgreements(const Population& population, const Seeker& seeker, double unit, size_t first,
                     Rates& rates) {
  const Subject subject = population[seeker.number];
  if (subject.value(first).missing()) return;
  double agreeing = 0;
  double equal = 0;
  for (const Pair& pair : seeker.pairs) {
    if (pair.likenesses[first].agrees()) agreeing += pair.weight;
    if (pair.likenesses[first].level == Level::kExact) equal += pair.weight;
  }
  // Holders of the value that were not drawn have little else in common with the seeker.
  const double unseen =
      std::max(unit * (population.Holders(first, subject.value(first)) - 1) - equal, 0.0);
  if (agreeing + unseen == 0) return;
  const size_t size = population.extractor().size();
  for (size_t i = 0; i < size; ++i) {
    if (!subject.value(i).missing()) rates[i].Add(unseen / (agreeing + unseen), false);
  }
  for (const Pair& pair : seeker.pairs) {
    // A match that is missed agrees on much, and would teach that everything overlaps.
    const bool is_different =
        pair.impression.plainly_different || pair.outdone || pair.known.has_value();
    if (!pair.likenesses[first].agrees() || !is_different) continue;
    const double weight = pair.weight * (1 - pair.belief) / (agreeing + unseen);
    for (size_t i = 0; i < size; ++i) {
      const Likeness& second = pair.likenesses[i];
      if (second.level != Level::kMissing) rates[i].Add(weight, second.agrees());
    }
  }
}

void TallyPair(const Pair& pair, size_t size, double unit, Tallies& tallies) {
  const double as_match = pair.as_match / unit;
  for (size_t i = 0; i < size; ++i) {
    const Likeness& likeness = pair.likenesses[i];
    if (likeness.level == Level::kMissing) continue;
    tallies.by_chance[i].Add(pair.weight * (1 - pair.belief), likeness.agrees());
    if (as_match == 0) continue;
    tallies.in_matches[i].Add(as_match, likeness.agrees());
    for (size_t first = 0; first < size; ++first) {
      if (pair.likenesses[first].differs()) {
        tallies.differ_too[first][i].Add(as_match, likeness.differs());
      }
    }
  }
}

Tallies Tally(const Population& population, const Sample& sample) {
  const size_t size = population.extractor().size();
  Tallies tallies;
  for (const Seeker& seeker : sample.seekers) {
    for (const Pair& pair : seeker.pairs) TallyPair(pair, size, sample.unit, tallies);
    for (size_t i = 0; i < size; ++i) {
      TallyAgreements(population, seeker, sample.unit, i, tallies.agree_too[i]);
    }
  }
  return tallies;
}

double AssumedShare(Kind a, Kind b) {
  const auto is_name = [](Kind kind) { return IsOneOf(kind, Kind::kGivenName, Kind::kFamilyName); };
  const bool repeats = (a == Kind::kFullName && is_name(b)) || (b == Kind::kFullName && is_name(a));
  return repeats || (IsHousehold(a) && IsHousehold(b)) ? kHouseholdShare : 0;
}

}  // namespace

std::vector<std::vector<Overlap>> EstimateOverlaps(const Population& population,
                                                   const Sample& sample, bool from_kinds) {
  const Extractor& extractor = population.extractor();
  const Tallies tallies = from_kinds ? Tallies() : Tally(population, sample);
  const auto share = [&](size_t first, size_t second) {
    const double assumed = AssumedShare(extractor.kind(first), extractor.kind(second));
    return tallies.agree_too[first][second].Given(assumed, kAssumedPairs);
  };
  std::vector<std::vector<Overlap>> overlaps(extractor.size());
  for (size_t i = 0; i < extractor.size(); ++i) {
    const double least = std::max(kLeastShare, kLeastLift * tallies.by_chance[i].Given(0, 1));
    for (size_t with = 0; with < extractor.size(); ++with) {
      // A description follows from a title, and never the other way round.
      if (IsNaming(extractor.kind(i)) && IsIncidental(extractor.kind(with))) continue;
      if (with == i || share(with, i) < least) continue;
      const double in_matches = tallies.in_matches[i].Given(1, kAssumedPairs);
      Overlap overlap{with,
                      static_cast<float>(std::max(std::log2(in_matches / share(with, i)), 0.0))};
      if (std::max(share(with, i), share(i, with)) >= kTiedShare) {
        overlap.differ = std::log2(tallies.differ_too[with][i].Given(0.5, 2 * kAssumedPairs));
      }
      overlaps[i].push_back(overlap);
    }
  }
  return overlaps;
}

}  // namespace ingot::learn
