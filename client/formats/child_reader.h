// Reads a child file, which has a row for each item of one collection, in any format.
#pragma once

#include "client/formats/entity_reader.h"

namespace ingot::formats {

// See OpenReader, and ReadOptions::collection. With an op, each row is an entity with one item.
// With none, the rows of an entity make one, which replaces the collection. The file is then read
// ahead, and refused if a row is unreadable or apart from the others of its entity.
absl::StatusOr<std::unique_ptr<EntityReader>> OpenChildReader(Input& input, const v1::Model& model,
                                                              const ReadOptions& options);

}  // namespace ingot::formats
