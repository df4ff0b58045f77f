#include "server/match/normalize.h"

#include <phonenumbers/phonenumber.pb.h>
#include <phonenumbers/phonenumberutil.h>
#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf16.h>

#include <array>
#include <atomic>
#include <memory>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "server/model/decimal.h"

namespace ingot {
namespace {

using i18n::phonenumbers::PhoneNumber;
using i18n::phonenumbers::PhoneNumberUtil;

// What folding does with a character, beyond its letter case.
enum class Trait : uint8_t { kUnknown, kPlain, kAccent, kSpace, kOddLatin };

Trait LookUpTrait(UChar32 c) {
  UErrorCode error = U_ZERO_ERROR;
  const UBlockCode block = ublock_getCode(c);
  // Only the accents of Latin, Greek and Cyrillic. In other scripts a mark makes another word.
  if (block == UBLOCK_COMBINING_DIACRITICAL_MARKS) return Trait::kAccent;
  if (c <= 0x7F) return Trait::kPlain;
  if (u_isUWhiteSpace(c)) return Trait::kSpace;
  const bool is_odd_latin =
      uscript_getScript(c, &error) == USCRIPT_LATIN || block == UBLOCK_GENERAL_PUNCTUATION;
  return is_odd_latin ? Trait::kOddLatin : Trait::kPlain;
}

// ICU's look-ups cost more than normalising does, so they are remembered.
Trait TraitOf(UChar32 c) {
  static std::array<std::atomic<Trait>, 0x10000> known;
  if (!U_IS_BMP(c)) return LookUpTrait(c);
  Trait trait = known[c].load(std::memory_order_relaxed);
  if (trait == Trait::kUnknown) known[c].store(trait = LookUpTrait(c), std::memory_order_relaxed);
  return trait;
}

// For letters such as ø and ł, whose accent Unicode does not take apart. Slow, and so used last.
void LatinToAscii(icu::UnicodeString& text) {
  UErrorCode error = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::Transliterator> to_ascii(
      icu::Transliterator::createInstance("[[:Latin:][:P:]] Latin-ASCII", UTRANS_FORWARD, error));
  to_ascii->transliterate(text);
}

std::string FoldUnicode(absl::string_view text) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2& fold = *icu::Normalizer2::getNFKCCasefoldInstance(error);
  const icu::Normalizer2& take_apart = *icu::Normalizer2::getNFDInstance(error);
  const icu::UnicodeString lower = fold.normalize(
      icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())}), error);
  icu::UnicodeString bare = take_apart.normalize(lower, error);
  const int32_t length = bare.length();
  char16_t* units = bare.getBuffer(length);
  int32_t kept = 0;
  bool is_plain = true;
  bool has_odd_latin = false;
  for (int32_t at = 0; at < length;) {
    UChar32 c = 0;
    U16_NEXT(units, at, length, c);
    const Trait trait = TraitOf(c);
    is_plain &= trait == Trait::kPlain;
    has_odd_latin |= trait == Trait::kOddLatin;
    if (trait != Trait::kAccent) U16_APPEND_UNSAFE(units, kept, trait == Trait::kSpace ? ' ' : c);
  }
  bare.releaseBuffer(kept);
  if (has_odd_latin) LatinToAscii(bare);
  std::string folded;
  return is_plain ? lower.toUTF8String(folded) : fold.normalize(bare, error).toUTF8String(folded);
}

bool IsPlaceholder(absl::string_view value) {
  for (const absl::string_view word : {"n/a", "null", "none", "unknown", "undefined"}) {
    if (absl::EqualsIgnoreCase(value, word)) return true;
  }
  return value.find_first_not_of("0-./ ") == absl::string_view::npos ||
         absl::StartsWithIgnoreCase(value, "noreply@") ||
         absl::StartsWithIgnoreCase(value, "no-reply@");
}

std::string NormalizePhone(absl::string_view value, const std::string& region) {
  std::string text(value);
  if (!region.empty() || absl::StrContains(value, '+')) {
    PhoneNumber number;
    if (PhoneNumberUtil::GetInstance()->Parse(text, region, &number) ==
        PhoneNumberUtil::NO_PARSING_ERROR) {
      if (number.national_number() == 0) return "";
      const int zeros = number.italian_leading_zero() ? number.number_of_leading_zeros() : 0;
      return absl::StrCat("+", number.country_code(), std::string(zeros, '0'),
                          number.national_number(), number.has_extension() ? "x" : "",
                          number.extension());
    }
  }
  // With no country to go by, it compares by what is dialled. Letters stay: 800-777-FISH.
  text = Fold(text);
  std::erase_if(text, [](char c) { return absl::ascii_ispunct(c) || c == ' '; });
  return text;
}

}  // namespace

std::string Fold(absl::string_view text) {
  std::string folded = IsAscii(text) ? std::string(text) : FoldUnicode(text);
  bool spaced = false;
  for (char& c : folded) {
    c = absl::ascii_isspace(c) ? ' ' : absl::ascii_tolower(c);
    spaced |= c == ' ';
  }
  if (spaced) absl::RemoveExtraAsciiWhitespace(&folded);
  return folded;
}

std::string Normalize(v1::FieldType type, absl::string_view value, const std::string& region) {
  std::string normal;
  switch (type) {
    case v1::FIELD_TYPE_TEXT:
    case v1::FIELD_TYPE_EMAIL:
    case v1::FIELD_TYPE_ENUM:
      normal = Fold(value);
      break;
    case v1::FIELD_TYPE_PHONE:
      normal = NormalizePhone(value, region);
      break;
    case v1::FIELD_TYPE_CODE:
      normal = std::string(value);
      break;
    case v1::FIELD_TYPE_DECIMAL:
      return std::string(TrimDecimal(value));
    default:
      return std::string(value);
  }
  if (IsPlaceholder(normal)) normal.clear();
  return normal;
}

bool IsPhoneRegion(const std::string& region) {
  return PhoneNumberUtil::GetInstance()->GetCountryCodeForRegion(region) != 0;
}

}  // namespace ingot
