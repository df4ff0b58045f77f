// Reads entities from CSV and TSV.
#pragma once

#include "client/formats/entity_reader.h"

namespace ingot::formats {

// See OpenReader. It reads the whole file once to settle it, so a pipe must end first.
absl::StatusOr<std::unique_ptr<EntityReader>> OpenCsvReader(Input& input, const v1::Model& model,
                                                            const ReadOptions& options);

}  // namespace ingot::formats
