// The forms in which filters and their indexes compare a field's canonical values.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "server/model/schema.h"

namespace ingot {

// The same for equal values, and fit for CompareScalars. It follows matching, except that a
// placeholder such as "n/a" is a value like any other. `region` is the model's.
std::string EqualForm(const Field& field, absl::string_view value, const std::string& region);

// Whether a field's values are text that a pattern can be held against.
bool TakesPatterns(const Field& field);

// What a pattern is held against. For a phone that is its digits as written.
std::string PatternForm(const Field& field, absl::string_view value);

}  // namespace ingot
