// Small helpers for UTF-8 text that both the server and its clients need.
#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace ingot {

bool IsAscii(absl::string_view text);

// The number of code points in valid UTF-8.
size_t CountChars(absl::string_view text);

// `text` if it fits in `max_bytes`; otherwise its start, cut between characters, and an ellipsis.
std::string Shorten(absl::string_view text, size_t max_bytes);

// How CSV headers find their fields: ASCII letters in lower case, and `_` for spaces and hyphens.
// No two fields of a model are the same in this form.
std::string LooseName(absl::string_view name);

}  // namespace ingot
