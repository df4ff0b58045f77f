#include "server/model/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace ingot {
namespace {

icu::UnicodeString Decode(absl::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
}

std::string Encode(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

}  // namespace

std::string Tidy(absl::string_view text) {
  if (IsAscii(text)) return std::string(absl::StripAsciiWhitespace(text));
  const icu::UnicodeString wide = Decode(text);
  // Not UnicodeString::trim(), which keeps the no-break spaces that spreadsheets leave.
  int32_t begin = 0;
  int32_t end = wide.length();
  while (begin < end && u_isUWhiteSpace(wide[begin])) ++begin;
  while (begin < end && u_isUWhiteSpace(wide[end - 1])) --end;
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(error);
  return Encode(nfc->normalize(wide.tempSubStringBetween(begin, end), error));
}

std::string FoldCase(absl::string_view text) {
  return IsAscii(text) ? absl::AsciiStrToLower(text) : Encode(Decode(text).foldCase());
}

}  // namespace ingot
