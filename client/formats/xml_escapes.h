// XML cannot hold every name or every character. Those it cannot are written as `_x001B_`, with the
// number of a UTF-16 unit, as in Office Open XML.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace ingot::formats {

// Marks an element whose text has such escapes. Any other text is taken as it stands.
inline constexpr absl::string_view kXmlEscapedAttribute = "escaped";

// A valid name for an element.
std::string EscapeXmlName(absl::string_view name);

// Whether `text` has a character that XML forbids, and the same text without any.
bool NeedsXmlEscapes(absl::string_view text);
std::string EscapeXmlText(absl::string_view text);

// Undoes either.
std::string UnescapeXml(absl::string_view text);

}  // namespace ingot::formats
