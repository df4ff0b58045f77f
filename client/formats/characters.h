// Makes text from outside fit for a Protobuf string or for a terminal.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace ingot::formats {

bool IsUtf8(absl::string_view text);

// `text` with U+FFFD in place of each sequence that is not UTF-8.
std::string MakeUtf8(absl::string_view text);

// `text` as valid UTF-8 on one line, with escapes such as \n and \u001b for control characters.
std::string Printable(absl::string_view text);

// The same, but line feeds stay.
std::string PrintableLines(absl::string_view text);

// The start of `text` in quotes, as valid UTF-8, to be named in a message.
std::string Quoted(absl::string_view text);

// `text` without the white space at its ends, no-break spaces included.
absl::string_view Trim(absl::string_view text);

// Whether `text` is one or more ASCII digits.
bool IsDigits(absl::string_view text);

}  // namespace ingot::formats
