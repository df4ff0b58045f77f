// Values as the words that learned matching compares. Features are stored, so a change here means
// that stored features have to be extracted again.
#pragma once

#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "server/learn/kind.h"

namespace ingot::learn {

// Folded, and spelled the one way of its kind. Empty for a placeholder.
std::string Clean(Kind kind, absl::string_view value);

// Every character beyond ASCII counts as a letter.
constexpr bool IsWordByte(unsigned char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c >= 0x80;
}

using Words = absl::InlinedVector<absl::string_view, 16>;

// The runs of letters and the runs of digits in folded text.
Words SplitWords(absl::string_view text);

// Folded text as YYYYMMDD, if it reads as a day. Where the order is in doubt, day comes first.
std::optional<std::string> ReadDate(absl::string_view text);

// The number in text such as "$1,200.50".
std::optional<double> ReadNumber(absl::string_view text);

// Whether a folded word is one such as "avenue" or "ave".
bool IsStreetWord(absl::string_view word);

// Whether a folded word is one such as "ltd" or "gmbh".
bool IsLegalForm(absl::string_view word);

}  // namespace ingot::learn
