// The Unicode work on stored text. All text is valid UTF-8.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace ingot {

// Trimmed of white space, and in NFC.
std::string Tidy(absl::string_view text);

// Equal for texts that differ only in letter case.
std::string FoldCase(absl::string_view text);

}  // namespace ingot
