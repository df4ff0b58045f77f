#include "server/model/decimal.h"

#include <algorithm>
#include <cstdlib>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/limits.h"

namespace ingot {

std::optional<std::string> ParseDecimal(absl::string_view text) {
  constexpr int kMost = limits::kDecimalDigits;
  const bool negative = absl::ConsumePrefix(&text, "-");
  if (!negative) absl::ConsumePrefix(&text, "+");

  int exponent = 0;
  if (const size_t e = text.find_first_of("eE"); e != absl::string_view::npos) {
    if (absl::c_any_of(text, absl::ascii_isspace) ||
        !absl::SimpleAtoi(text.substr(e + 1), &exponent) || exponent < -kMost || exponent > kMost) {
      return std::nullopt;
    }
    text = text.substr(0, e);
  }

  const size_t dot = std::min(text.find('.'), text.size());
  const absl::string_view fraction = absl::ClippedSubstr(text, dot + 1);
  std::string digits = absl::StrCat(text.substr(0, dot), fraction);
  if (digits.empty() || !absl::c_all_of(digits, absl::ascii_isdigit)) return std::nullopt;

  const int shift = static_cast<int>(fraction.size()) - exponent;
  if (shift < 0) digits.append(-shift, '0');
  const size_t places = std::max(shift, 0);
  digits.erase(0, digits.find_first_not_of('0'));
  const bool zero = digits.empty();
  if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
  if (digits.size() > limits::kDecimalDigits) return std::nullopt;

  if (places > 0) digits.insert(digits.size() - places, 1, '.');
  if (negative && !zero) digits.insert(0, 1, '-');
  return digits;
}

absl::string_view TrimDecimal(absl::string_view decimal) {
  if (!absl::StrContains(decimal, '.')) return decimal;
  return absl::StripSuffix(decimal.substr(0, decimal.find_last_not_of('0') + 1), ".");
}

int CompareDecimals(absl::string_view a, absl::string_view b) {
  const bool negative = absl::StartsWith(a, "-");
  if (negative != absl::StartsWith(b, "-")) return negative ? -1 : 1;
  if (negative) std::swap(a, b);
  const size_t a_whole = std::min(a.find('.'), a.size());
  const size_t b_whole = std::min(b.find('.'), b.size());
  if (a_whole != b_whole) return a_whole < b_whole ? -1 : 1;
  return TrimDecimal(a).compare(TrimDecimal(b));
}

}  // namespace ingot
