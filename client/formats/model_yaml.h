// The model file.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

// Checks the form, and leaves the meaning to the hub. An error names `file` and the line.
absl::StatusOr<v1::Model> ReadModelYaml(const std::string& text, absl::string_view file);

// Text that reads back as the same model, but for what is output only.
std::string WriteModelYaml(const v1::Model& model);

}  // namespace ingot::formats
