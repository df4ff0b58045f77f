// The source of a file's entities that name none.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::files {

// `named`, which the model must have; or else the model's only source; or else empty text.
absl::StatusOr<std::string> DefaultSource(const std::string& named, const v1::Model& model);

// For the first entity of a load that has no default, which would go whole into quarantine.
absl::Status CheckHasSource(absl::string_view file, const v1::Entity& first);

}  // namespace ingot::files
