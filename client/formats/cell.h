// A field's value as one piece of text, as in a CSV cell or a `field=value` word.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/formats/entity_parts.h"
#include "client/formats/json_parser.h"

namespace ingot::formats {

// Empty text is null. A group or a collection is JSON; plain values may also be `a|b|c`.
absl::Status ReadCell(absl::string_view text, const FieldPath& path, JsonParser& json,
                      v1::Entity& entity);

// The text that ReadCell reads as `value`, which is one of `field`'s.
std::string CellText(const v1::Value& value, const v1::Field& field);

// Whether `text`, apostrophes before it aside, looks like a formula or a rounded number. An export
// puts one more apostrophe before such text, and a load takes one off.
bool NeedsApostrophe(absl::string_view text);

// `cell` without that apostrophe, or without the `="…"` that keeps a spreadsheet's 007 text.
absl::string_view Unguarded(absl::string_view cell);

}  // namespace ingot::formats
