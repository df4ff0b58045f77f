// How well records agree with the truth, counted in pairs of entities.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace ingot::cli {

struct Placed {
  absl::string_view entity;
  absl::string_view cluster;  // In truth.
  absl::string_view record;   // Empty if it has none, and so stands alone.
};

// A record that mixes clusters, or a cluster that is spread over records.
struct Mistake {
  std::string name;
  int64_t pairs = 0;                            // That are wrong, or missed.
  std::vector<std::vector<std::string>> parts;  // Its entities, the largest part first.
};

struct Accuracy {
  int64_t true_pairs = 0;
  int64_t linked_pairs = 0;
  int64_t right_pairs = 0;
  // The worst first.
  std::vector<Mistake> false_merges;
  std::vector<Mistake> misses;

  // To four decimals, and 0 where there are no pairs to judge by.
  double precision() const;
  double recall() const;
  double f1() const;
};

// Keeps up to `worst` mistakes of each kind.
Accuracy MeasureAccuracy(std::vector<Placed> entities, size_t worst);

}  // namespace ingot::cli
