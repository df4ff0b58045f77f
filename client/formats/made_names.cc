#include "client/formats/made_names.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"

namespace ingot::formats {
namespace {

constexpr size_t kSuffixBytes = 8;  // Room for TakeName.

// The words of `text` in NFC, joined by `_`, as far as they fit.
template <typename InWord>
std::string JoinWords(absl::string_view text, size_t max_bytes, InWord in_word) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::UnicodeString whole = icu::Normalizer2::getNFCInstance(error)->normalize(
      icu::UnicodeString::fromUTF8(icu::StringPiece(text.data(), text.size())), error);
  std::string name;
  bool after_gap = false;
  for (int at = 0; at < whole.length() && name.size() + kSuffixBytes < max_bytes;
       at = whole.moveIndex32(at, 1)) {
    const UChar32 letter = whole.char32At(at);
    const bool wanted = in_word(letter, name.empty());
    if (wanted && after_gap) name += '_';
    if (wanted) icu::UnicodeString(letter).toUTF8String(name);
    after_gap = !wanted && !name.empty();
  }
  return name;
}

bool IsAsciiAlnum(UChar32 letter) { return letter < 0x80 && absl::ascii_isalnum(letter); }

std::string NameOr(const std::string& name, absl::string_view otherwise) {
  return name.empty() ? std::string(otherwise) : name;
}

}  // namespace

std::string MakeFieldName(absl::string_view text, absl::string_view otherwise) {
  const auto in_word = [](UChar32 letter, bool) {
    return (U_GET_GC_MASK(letter) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
  };
  return NameOr(JoinWords(absl::AsciiStrToLower(text), limits::kNameBytes - kSuffixBytes, in_word),
                otherwise);
}

std::string MakeSourceName(absl::string_view text, absl::string_view otherwise) {
  const auto in_word = [](UChar32 letter, bool first) {
    return IsAsciiAlnum(letter) || (!first && (letter == '_' || letter == '-' || letter == '.'));
  };
  return NameOr(JoinWords(text, limits::kNameBytes, in_word), otherwise);
}

std::string MakeDomainName(absl::string_view text, absl::string_view otherwise) {
  const auto in_word = [](UChar32 letter, bool first) {
    return IsAsciiAlnum(letter) && !(first && absl::ascii_isdigit(letter));
  };
  return NameOr(JoinWords(absl::AsciiStrToLower(text), limits::kDomainNameBytes, in_word),
                otherwise);
}

std::string TakeName(const std::string& name, std::set<std::string>& taken) {
  std::string free = name;
  for (int number = 2; !taken.insert(free).second; ++number) free = absl::StrCat(name, "_", number);
  return free;
}

}  // namespace ingot::formats
