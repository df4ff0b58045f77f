// From beliefs about which pairs are the same to the weights that explain them.
#pragma once

#include <cstddef>
#include <vector>

#include "server/learn/model.h"
#include "server/learn/sample.h"

namespace ingot::learn {

// For each comparison, all but the overlaps. With no beliefs yet, it gives what is usual for its
// kind.
std::vector<Weights> EstimateWeights(const Population& population, const Sample& sample);

// For each comparison, the others that agree with it among different entities far more often than
// chance would have it. With no beliefs yet, pass `from_kinds`, which assumes households.
std::vector<std::vector<Overlap>> EstimateOverlaps(const Population& population,
                                                   const Sample& sample, bool from_kinds);

}  // namespace ingot::learn
