// The pairs that training looks at: a bounded sample that stands for all pairs of a population.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "server/learn/compare.h"
#include "server/learn/impression.h"
#include "server/learn/model.h"
#include "server/learn/population.h"
#include "server/learn/runner.h"

namespace ingot::learn {

// A steward's word on two rows.
struct KnownPair {
  Number a;
  Number b;
  bool same;
};

struct Pair {
  Number other = 0;
  float weight = 0;  // How many of the population's pairs this one stands for.
  std::optional<bool> known;
  Impression impression;

  float score = 0;           // Under the latest model.
  float belief = 0;          // The chance that the two are the same.
  float as_match = 0;        // How many matching pairs it counts for.
  bool outdone = false;      // Under one per record, one of the two has a better partner.
  bool looks_alike = false;  // It scores as a match but for the bound on lookalikes.
  bool sure = false;         // So plainly the same that no model may say otherwise.

  Likenesses likenesses;
};

// An entity with its closest neighbours, some of its other neighbours and some strangers.
struct Seeker {
  Number number = 0;
  std::vector<Pair> pairs;
};

struct Sample {
  std::vector<Seeker> seekers;
  double unit = 1;  // The weight of a pair with a close neighbour.
};

// Every key worth trying: each value, each two of the most telling values, and all words.
std::vector<Key> PossibleKeys(const Population& population);

// The population holds every number below its end. Known pairs beyond it are passed over.
Sample DrawSample(const Population& population, absl::Span<const Key> keys,
                  absl::Span<const KnownPair> known, const Runner& runner);

// For each comparison, the chance that another entity holds a given entity's value.
std::vector<double> ChancesOfEquality(const Population& population);

}  // namespace ingot::learn
