// Reads entities from JSON Lines, from an array, or from objects that span lines.
#pragma once

#include "client/formats/entity_reader.h"

namespace ingot::formats {

// See OpenReader. A pipe is read as it arrives.
absl::StatusOr<std::unique_ptr<EntityReader>> OpenJsonReader(Input& input, const v1::Model& model,
                                                             const ReadOptions& options);

}  // namespace ingot::formats
