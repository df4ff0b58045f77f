// The part of write.h that reads one field's value, whatever its shape.
#pragma once

#include <utility>

#include "ingot/v1/value.pb.h"
#include "server/model/problem.h"
#include "server/model/schema.h"
#include "server/record/write.h"

namespace ingot {

// Appends what `value` says to `write`, which is of no use after a problem.
MaybeProblem ReadField(const Field& field, const v1::Value& value, Write& write);

// Refuses two different items with one key, and collapses exact repeats.
MaybeProblem CollapseRepeats(const Field& field, std::vector<ItemWrite>& items);

// Keeps the problem whose field sorts first, since a map's order is random.
struct FirstProblem {
  void Offer(MaybeProblem other) {
    if (other && (!problem || other->field < problem->field)) problem = std::move(other);
  }

  MaybeProblem problem;
};

}  // namespace ingot
