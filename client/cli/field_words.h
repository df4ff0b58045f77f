// An entity's values as they are typed on the command line.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::cli {

// Reads one JSON object, or words: `field=value`, and for a collection `field+=item` and
// `field-=item`. `id`, `_source`, `_time` and `_op` set the entity's own parts. Fails with a
// UsageError.
absl::Status ReadFieldWords(const std::vector<std::string>& words, const v1::Model& model,
                            v1::Entity& entity);

}  // namespace ingot::cli
