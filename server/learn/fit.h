// Learns a model from a population, without labels. train.h is the way in from a table.
#pragma once

#include <vector>

#include "server/learn/matcher.h"
#include "server/learn/model.h"
#include "server/learn/runner.h"
#include "server/learn/sample.h"

namespace ingot::learn {

struct TrainOptions {
  OnePerRecord one_per_record;
  std::vector<KnownPair> known;  // By row.
  Runner runner = RunInOrder;
};

// The population holds every number below its end.
Model Fit(const Population& population, const TrainOptions& options);

}  // namespace ingot::learn
