#include "client/formats/xml_escapes.h"

#include <unicode/unistr.h>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace ingot::formats {
namespace {

constexpr int32_t kEscapeLength = 7;

icu::UnicodeString Units(absl::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
}

std::string Bytes(const icu::UnicodeString& units) {
  std::string bytes;
  return units.toUTF8String(bytes);
}

bool FitsText(char16_t unit) {
  return unit < 0x20 ? unit == '\t' || unit == '\n' || unit == '\r' : unit < 0xFFFE;
}

// Parsers differ on the letters beyond Latin-1.
bool FitsName(char16_t unit, bool first) {
  if (unit >= 0x80) return unit >= 0xC0 && unit <= 0xFF && unit != 0xD7 && unit != 0xF7;
  return absl::ascii_isalpha(unit) || unit == '_' ||
         (!first && (absl::ascii_isdigit(unit) || unit == '-'));
}

// The unit whose escape starts at `at`, less its closing `_`, or else -1.
int32_t EscapedUnit(const icu::UnicodeString& units, int32_t at) {
  if (units[at] != '_' || units[at + 1] != 'x') return -1;
  const std::string digits = Bytes(units.tempSubString(at + 2, 4));
  int32_t unit = 0;
  const bool hex = digits.size() == 4 && absl::c_all_of(digits, absl::ascii_isxdigit);
  return hex && absl::SimpleHexAtoi(digits, &unit) ? unit : -1;
}

template <typename Fits>
std::string EscapeUnits(absl::string_view text, Fits fits) {
  const icu::UnicodeString units = Units(text);
  icu::UnicodeString escaped;
  for (int32_t at = 0; at < units.length(); ++at) {
    if (fits(units[at], at == 0) && EscapedUnit(units, at) < 0) {
      escaped += units[at];
    } else {
      escaped += Units(absl::StrFormat("_x%04X_", int{units[at]}));
    }
  }
  return Bytes(escaped);
}

}  // namespace

std::string EscapeXmlName(absl::string_view name) { return EscapeUnits(name, FitsName); }

bool NeedsXmlEscapes(absl::string_view text) {
  return !absl::c_all_of(text, [](unsigned char byte) { return FitsText(byte); }) ||
         absl::StrContains(text, "\uFFFE") || absl::StrContains(text, "\uFFFF");
}

std::string EscapeXmlText(absl::string_view text) {
  return EscapeUnits(text, [](char16_t unit, bool) { return FitsText(unit); });
}

std::string UnescapeXml(absl::string_view text) {
  if (!absl::StrContains(text, "_x")) return std::string(text);
  const icu::UnicodeString units = Units(text);
  icu::UnicodeString plain;
  for (int32_t at = 0; at < units.length();) {
    const int32_t unit = units[at + kEscapeLength - 1] == '_' ? EscapedUnit(units, at) : -1;
    plain += unit < 0 ? units[at] : static_cast<char16_t>(unit);
    at += unit < 0 ? 1 : kEscapeLength;
  }
  return Bytes(plain);
}

}  // namespace ingot::formats
