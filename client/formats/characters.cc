#include "client/formats/characters.h"

#include <unicode/utf8.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace ingot::formats {
namespace {

constexpr size_t kQuotedBytes = 80;
constexpr absl::string_view kReplacement = "\uFFFD";
constexpr absl::string_view kNoBreakSpace = "\u00A0";

// Calls `visit` with each code point and its bytes. The code point of a bad sequence is negative.
template <typename Visit>
void ForEachCharacter(absl::string_view text, Visit visit) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t next = 0; next < text.size();) {
    const size_t start = next;
    UChar32 code = 0;
    U8_NEXT(bytes, next, text.size(), code);
    visit(code, text.substr(start, next - start));
  }
}

bool IsControl(UChar32 code) {
  const bool turns_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || turns_text;
}

std::string Escape(absl::string_view text, absl::string_view line_feed) {
  std::string shown;
  ForEachCharacter(text, [&](UChar32 code, absl::string_view bytes) {
    if (code < 0) {
      absl::StrAppend(&shown, kReplacement);
    } else if (code == '\n') {
      absl::StrAppend(&shown, line_feed);
    } else if (IsControl(code)) {
      absl::StrAppendFormat(&shown, "\\u%04x", code);
    } else {
      absl::StrAppend(&shown, bytes);
    }
  });
  return shown;
}

}  // namespace

bool IsUtf8(absl::string_view text) {
  if (IsAscii(text)) return true;
  bool valid = true;
  ForEachCharacter(text, [&](UChar32 code, absl::string_view) { valid = valid && code >= 0; });
  return valid;
}

std::string MakeUtf8(absl::string_view text) {
  std::string valid;
  ForEachCharacter(text, [&](UChar32 code, absl::string_view bytes) {
    absl::StrAppend(&valid, code < 0 ? kReplacement : bytes);
  });
  return valid;
}

std::string Printable(absl::string_view text) { return Escape(text, "\\n"); }

std::string PrintableLines(absl::string_view text) { return Escape(text, "\n"); }

std::string Quoted(absl::string_view text) {
  return absl::StrCat("\"", Printable(Shorten(text, kQuotedBytes)), "\"");
}

absl::string_view Trim(absl::string_view text) {
  do {
    text = absl::StripAsciiWhitespace(text);
  } while (absl::ConsumePrefix(&text, kNoBreakSpace) || absl::ConsumeSuffix(&text, kNoBreakSpace));
  return text;
}

bool IsDigits(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
}

}  // namespace ingot::formats
