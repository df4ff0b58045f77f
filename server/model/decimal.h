// Exact numbers, kept as their digits.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace ingot {

// "+01.50e1" gives "15.0": no exponent, no leading zero, and every decimal place that was sent.
// None if `text` is no number, or has more than limits::kDecimalDigits digits.
std::optional<std::string> ParseDecimal(absl::string_view text);

// The rest take what ParseDecimal gives.

// Without the zeros that end its fraction, so that equal numbers have equal text.
absl::string_view TrimDecimal(absl::string_view decimal);

// Negative, zero or positive as `a` is less than, equal to or greater than `b`.
int CompareDecimals(absl::string_view a, absl::string_view b);

}  // namespace ingot
