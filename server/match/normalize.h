// Values in the form in which they are compared.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "ingot/v1/model.pb.h"

namespace ingot {

// Without letter case, accents, compatibility forms and repeated spaces.
std::string Fold(absl::string_view text);

// A canonical value of this type as it is compared, or empty for a placeholder, which matches
// nothing. `region` is the country of phone numbers that name none, and may be empty.
std::string Normalize(v1::FieldType type, absl::string_view value, const std::string& region);

bool IsPhoneRegion(const std::string& region);

}  // namespace ingot
