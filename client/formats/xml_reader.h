// Reads entities from an XML batch, in the form that Boomi DataHub takes.
#pragma once

#include "client/formats/entity_reader.h"

namespace ingot::formats {

// See OpenReader. A file is first checked to its end; a pipe is read as it arrives.
absl::StatusOr<std::unique_ptr<EntityReader>> OpenXmlReader(Input& input, const v1::Model& model,
                                                            const ReadOptions& options);

}  // namespace ingot::formats
