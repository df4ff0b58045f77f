#include "client/formats/spelling.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "client/formats/characters.h"

namespace ingot::formats {
namespace {

constexpr size_t kNone = absl::string_view::npos;

constexpr absl::string_view kMonths[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};

// No word here is true in one language and false in another.
constexpr absl::string_view kTrue[] = {"true", "t",    "yes", "y",    "1",  "on",
                                       "ja",   "wahr", "oui", "vrai", "si", "verdadero"};
constexpr absl::string_view kFalse[] = {"false", "f",      "no",  "n",    "0",    "off",
                                        "nein",  "falsch", "non", "faux", "falso"};

constexpr absl::string_view kClocks[] = {"%H:%M:%E*S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"};

// These two give 0 for other text.
int Number(absl::string_view text, size_t min_digits, size_t max_digits) {
  int number = 0;
  const bool fits = text.size() >= min_digits && text.size() <= max_digits && IsDigits(text);
  return fits && absl::SimpleAtoi(text, &number) ? number : 0;
}

int NamedMonth(absl::string_view text) {
  for (int month = 0; month < 12 && text.size() >= 3; ++month) {
    if (absl::StartsWithIgnoreCase(kMonths[month], text)) return month + 1;
  }
  return 0;
}

std::optional<std::string> ReadDay(absl::string_view text, Convention order) {
  std::vector<absl::string_view> parts =
      absl::StrSplit(text, absl::ByAnyChar("/.-, "), absl::SkipEmpty());
  if (text.size() == 8 && IsDigits(text)) {
    parts = {text.substr(0, 4), text.substr(4, 2), text.substr(6)};
  }
  if (parts.size() != 3) return std::nullopt;
  if (Number(parts[0], 4, 4) != 0) {
    std::swap(parts[0], parts[2]);
  } else if (NamedMonth(parts[0]) != 0 ||
             (order == Convention::kMonthFirst && NamedMonth(parts[1]) == 0)) {
    std::swap(parts[0], parts[1]);
  }
  const int day = Number(parts[0], 1, 2);
  const int month = std::max(Number(parts[1], 1, 2), NamedMonth(parts[1]));
  const int year = Number(parts[2], 4, 4);
  const absl::CivilDay real(year, month, day);
  if (year == 0 || real.month() != month || real.day() != day) return std::nullopt;
  return absl::StrFormat("%04d-%02d-%02d", year, month, day);
}

struct DayAndClock {
  absl::string_view day;
  absl::string_view clock;
};

DayAndClock SplitAtClock(absl::string_view text) {
  const size_t colon = text.find(':');
  const size_t gap = colon == kNone ? kNone : text.find_last_of("Tt ", colon);
  if (gap == kNone) return {text, ""};
  return {text.substr(0, gap), text.substr(gap + 1)};
}

// The digits of a whole number whose groups, if it has any, are as 1,234,567 or 12,34,567.
std::optional<std::string> Ungroup(absl::string_view text, char separator) {
  if (IsDigits(text)) return std::string(text);
  const absl::string_view comma = ",";
  const std::string plain = absl::StrReplaceAll(text, {{absl::string_view(&separator, 1), comma},
                                                       {" ", comma},
                                                       {"\u00A0", comma},
                                                       {"\u202F", comma},
                                                       {"'", comma},
                                                       {"’", comma}});
  const std::vector<absl::string_view> groups = absl::StrSplit(plain, ',');
  if (groups.back().size() != 3 || absl::StartsWith(plain, "0")) return std::nullopt;
  std::string digits;
  for (const absl::string_view group : groups) {
    if (!IsDigits(group) || group.size() > 3 || (!digits.empty() && group.size() < 2)) {
      return std::nullopt;
    }
    absl::StrAppend(&digits, group);
  }
  return digits;
}

bool ConsumeMinus(absl::string_view& text) {
  if (absl::StartsWith(text, "(") && absl::ConsumeSuffix(&text, ")")) {
    text.remove_prefix(1);
    return true;
  }
  if (absl::ConsumePrefix(&text, "+")) return false;
  return absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "−") ||
         absl::ConsumeSuffix(&text, "-");
}

}  // namespace

bool StartsWithIsoDate(absl::string_view cell) {
  return cell.size() >= 10 && cell[4] == '-' && cell[7] == '-' && IsDigits(cell.substr(0, 4));
}

std::optional<std::string> RespellDate(absl::string_view text, Convention order) {
  const auto [day, clock] = SplitAtClock(text);
  const bool midnight = clock.find_first_not_of("0:.") == kNone;
  return midnight ? ReadDay(day, order) : std::nullopt;
}

std::optional<std::string> RespellTimestamp(absl::string_view text, Convention order,
                                            const std::optional<absl::TimeZone>& zone) {
  const auto [day_text, clock] = SplitAtClock(text);
  const std::optional<std::string> day = ReadDay(day_text, order);
  if (!day) return std::nullopt;
  const std::string whole =
      absl::StrCat(*day, " ", clock.empty() ? "00:00" : absl::StrReplaceAll(clock, {{"UTC", "Z"}}));
  const absl::TimeZone utc = absl::UTCTimeZone();
  for (const absl::string_view form : kClocks) {
    absl::Time time;
    if (!absl::ParseTime(absl::StrCat("%Y-%m-%d ", form, " %Ez"), whole, &time, nullptr)) {
      if (!zone || !absl::ParseTime(absl::StrCat("%Y-%m-%d ", form), whole, &time, nullptr)) {
        continue;
      }
      const absl::TimeZone::CivilInfo shown = utc.At(time);
      const absl::TimeZone::TimeInfo local = zone->At(shown.cs);
      if (local.kind != absl::TimeZone::TimeInfo::UNIQUE) return std::nullopt;
      time = local.pre + shown.subsecond;
    }
    return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", time, utc);
  }
  return std::nullopt;
}

std::optional<std::string> RespellNumber(absl::string_view text, Convention mark) {
  const bool comma = mark == Convention::kDecimalComma;
  const bool negative = ConsumeMinus(text);
  const absl::string_view exponent = text.substr(std::min(text.find_first_of("eE"), text.size()));
  text.remove_suffix(exponent.size());
  if (int power = 0; !exponent.empty() && !absl::SimpleAtoi(exponent.substr(1), &power)) {
    return std::nullopt;
  }
  const size_t point = text.find(comma ? ',' : '.');
  const absl::string_view fraction = point == kNone ? "" : text.substr(point + 1);
  const auto whole = Ungroup(point == 0 ? "0" : text.substr(0, point), comma ? '.' : ',');
  if (!whole || (point != kNone && !IsDigits(fraction))) return std::nullopt;
  // No one groups the digits of a number that has an exponent.
  if (!exponent.empty() && whole->size() < text.substr(0, point).size()) return std::nullopt;
  return absl::StrCat(negative ? "-" : "", *whole, fraction.empty() ? "" : ".", fraction, exponent);
}

std::optional<std::string> RespellBoolean(absl::string_view text) {
  const auto is_text = [&](absl::string_view word) { return absl::EqualsIgnoreCase(word, text); };
  if (std::any_of(std::begin(kTrue), std::end(kTrue), is_text)) return "true";
  if (std::any_of(std::begin(kFalse), std::end(kFalse), is_text)) return "false";
  return std::nullopt;
}

bool LostDigits(absl::string_view text) {
  constexpr int kLeastPower = 11;  // Spreadsheets show shorter numbers in full.
  if (text.size() < 5 || text[text.size() - 3] != '+') return false;
  const int power = Number(text.substr(text.size() - 2), 2, 2);
  text.remove_suffix(3);
  if (!absl::ConsumeSuffix(&text, "E") && !absl::ConsumeSuffix(&text, "e")) return false;
  if (power < kLeastPower || !absl::ascii_isdigit(text[0])) return false;
  return text.size() == 1 || ((text[1] == '.' || text[1] == ',') && IsDigits(text.substr(2)));
}

bool NeedsEveryDigit(v1::FieldType type) {
  return type == v1::FIELD_TYPE_CODE || type == v1::FIELD_TYPE_INTEGER ||
         type == v1::FIELD_TYPE_PHONE || type == v1::FIELD_TYPE_REFERENCE;
}

}  // namespace ingot::formats
