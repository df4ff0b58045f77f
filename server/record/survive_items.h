// The part of survive.h that computes one collection.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "server/model/schema.h"
#include "server/record/contest.h"
#include "server/record/golden.h"
#include "server/record/record.h"

namespace ingot {

// An entity that has said something about the collection.
struct Holder {
  const Entity* entity;
  uint32_t position;  // In Record::entities.
  const CollectionState* state;
};

std::vector<Item> SurviveItems(const Field& field, const Record& record,
                               absl::Span<const Holder> holders, Losses* losses);

// An item just as `entity` holds it.
Item OwnItem(const Entity& entity, const ItemState& state);

}  // namespace ingot
