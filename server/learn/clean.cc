#include "server/learn/clean.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "server/match/normalize.h"

namespace ingot::learn {
namespace {

// Enough to tell numbers apart, and few enough to leave out country codes and trunk prefixes.
constexpr size_t kPhoneDigits = 9;

absl::string_view Abbreviate(absl::string_view word) {
  static const auto& short_forms = *new absl::flat_hash_map<absl::string_view, absl::string_view>{
      {"street", "st"},   {"road", "rd"},   {"avenue", "ave"},     {"av", "ave"},
      {"lane", "ln"},     {"drive", "dr"},  {"boulevard", "blvd"}, {"place", "pl"},
      {"court", "ct"},    {"square", "sq"}, {"highway", "hwy"},    {"parkway", "pkwy"},
      {"strasse", "str"}, {"suite", "ste"}, {"apartment", "apt"},  {"north", "n"},
      {"south", "s"},     {"east", "e"},    {"west", "w"}};
  const auto found = short_forms.find(word);
  return found == short_forms.end() ? word : found->second;
}

std::string CleanAddress(absl::string_view text) {
  Words words = SplitWords(text);
  for (absl::string_view& word : words) word = Abbreviate(word);
  return absl::StrJoin(words, " ");
}

std::string CleanOrganization(std::string text) {
  std::erase(text, '.');  // So that N.V. is one word.
  Words words = SplitWords(text);
  words.erase(std::remove_if(words.begin(), words.end(), IsLegalForm), words.end());
  return words.empty() ? text : absl::StrJoin(words, " ");
}

std::string CleanPhone(std::string text) {
  std::erase_if(text, [](char c) { return !absl::ascii_isdigit(c); });
  if (text.size() > kPhoneDigits) text.erase(0, text.size() - kPhoneDigits);
  return text;
}

std::string CleanNumber(const std::string& text) {
  const std::optional<double> number = ReadNumber(text);
  if (!number) return text;
  return *number == 0 ? "" : absl::StrFormat("%.15g", *number);  // Zero mostly stands for unknown.
}

// From 1 to 12, or 0 if `word` names no month.
int MonthNamed(absl::string_view word) {
  constexpr absl::string_view kMonths[] = {"january",   "february", "march",    "april",
                                           "may",       "june",     "july",     "august",
                                           "september", "october",  "november", "december"};
  for (int month = 0; month < 12; ++month) {
    if (word.size() >= 3 && absl::StartsWith(kMonths[month], word)) return month + 1;
  }
  return 0;
}

}  // namespace

std::string Clean(Kind kind, absl::string_view value) {
  std::string text = Normalize(v1::FIELD_TYPE_TEXT, value, "");
  switch (kind) {
    case Kind::kAddress:
      return CleanAddress(text);
    case Kind::kOrganization:
      return CleanOrganization(std::move(text));
    case Kind::kPhone:
      return CleanPhone(std::move(text));
    case Kind::kBirthDate:
    case Kind::kDate:
      return ReadDate(text).value_or(text);
    case Kind::kNumber:
      return CleanNumber(text);
    default:
      return text;
  }
}

Words SplitWords(absl::string_view text) {
  Words words;
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    end = start + 1;
    if (!IsWordByte(text[start])) continue;
    const bool digits = absl::ascii_isdigit(text[start]);
    while (end < text.size() && IsWordByte(text[end]) && absl::ascii_isdigit(text[end]) == digits) {
      ++end;
    }
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

std::optional<std::string> ReadDate(absl::string_view text) {
  Words parts = SplitWords(text);
  if (parts.size() == 1 && text.size() == 8) {
    if (!absl::StartsWith(text, "19") && !absl::StartsWith(text, "20")) return std::nullopt;
    parts = {text.substr(0, 4), text.substr(4, 2), text.substr(6)};
  }
  if (parts.size() < 3) return std::nullopt;
  if (parts[0].size() != 4 || MonthNamed(parts[0]) != 0) std::swap(parts[0], parts[2]);
  if (MonthNamed(parts[2]) != 0) std::swap(parts[1], parts[2]);
  int year = 0;
  int month = MonthNamed(parts[1]);
  int day = 0;
  if (parts[0].size() != 4 || !absl::SimpleAtoi(parts[0], &year) ||
      !absl::SimpleAtoi(parts[2], &day) || (month == 0 && !absl::SimpleAtoi(parts[1], &month))) {
    return std::nullopt;
  }
  if (month > 12 && !absl::StartsWith(text, parts[0])) std::swap(month, day);
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  return absl::StrCat(year * 10'000 + month * 100 + day);
}

std::optional<double> ReadNumber(absl::string_view text) {
  std::string bare(text);
  std::erase_if(bare, [](unsigned char c) { return c == '$' || c == ',' || c >= 0x80; });
  double number = 0;
  if (!absl::SimpleAtod(bare, &number) || !std::isfinite(number)) return std::nullopt;
  return number;
}

bool IsStreetWord(absl::string_view word) {
  static const auto& words = *new absl::flat_hash_set<absl::string_view>{
      "st", "rd", "ave", "ln", "dr", "blvd", "pl", "ct", "sq", "hwy", "pkwy", "str", "way", "rue"};
  return words.contains(Abbreviate(word));
}

bool IsLegalForm(absl::string_view word) {
  static const auto& words = *new absl::flat_hash_set<absl::string_view>{
      "inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited",
      "llc", "llp",          "plc",  "gmbh",        "ag", "kg",      "bv",  "nv",
      "sa",  "sarl",         "srl",  "spa",         "ab", "oy",      "pty"};
  return words.contains(word);
}

}  // namespace ingot::learn
