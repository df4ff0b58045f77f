#include "server/model/scalar.h"

#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"
#include "base/limits.h"
#include "base/timestamp.h"
#include "server/model/decimal.h"
#include "server/model/unicode.h"

namespace ingot {
namespace {

constexpr int kPhoneDigits = 3;

std::string FormatTimestamp(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone());
}

bool IsDate(absl::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-' ||
      absl::c_count_if(text, absl::ascii_isdigit) != 8) {
    return false;
  }
  const auto number = [&](size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const int year = number(0) * 100 + number(2);
  // CivilDay rolls February 30th over into March.
  const absl::CivilDay day(year, number(5), number(8));
  return year > 0 && day.year() == year && day.month() == number(5) && day.day() == number(8);
}

bool IsEmail(absl::string_view text) {
  const size_t at = text.find('@');
  if (at == 0 || at == absl::string_view::npos || text.size() > limits::kEmailBytes) return false;
  const absl::string_view host = text.substr(at + 1);
  const auto forbidden = [](unsigned char c) {
    return c <= ' ' || c == ',' || c == ';' || c == '<' || c == '>' || c == 0x7F;
  };
  return absl::StrContains(host, '.') && host.front() != '.' && host.back() != '.' &&
         !absl::StrContains(host, '@') && !absl::StrContains(host, "..") &&
         absl::c_none_of(text, forbidden);
}

// Lenient, since people add extensions, letters and notes to numbers that are of use all the same.
bool IsPhone(absl::string_view text) {
  const auto may_be_digit = [](unsigned char c) { return absl::ascii_isdigit(c) || c >= 0xC0; };
  return text.size() <= limits::kPhoneBytes && absl::c_count_if(text, may_be_digit) >= kPhoneDigits;
}

std::optional<std::string> ParseInteger(absl::string_view text) {
  const std::optional<std::string> decimal = ParseDecimal(text);
  int64_t number = 0;
  if (!decimal || !absl::SimpleAtoi(TrimDecimal(*decimal), &number)) return std::nullopt;
  return absl::StrCat(number);
}

std::optional<std::string> ParseBoolean(absl::string_view text) {
  bool truth = false;
  if (!absl::SimpleAtob(text, &truth)) return std::nullopt;
  return truth ? "true" : "false";
}

std::optional<std::string> ParseEnum(const Field& field, absl::string_view text) {
  auto found = field.places.find(text);
  if (found == field.places.end()) found = field.places.find(FoldCase(text));
  if (found == field.places.end()) return std::nullopt;
  return field.spec->values(found->second);
}

// A value that the model has since dropped comes last.
int PlaceOf(const Field& field, absl::string_view value) {
  const auto found = field.places.find(value);
  return found == field.places.end() ? field.spec->values_size() : found->second;
}

std::string ListValues(const Field& field) {
  constexpr int kShown = 20;
  const auto& values = field.spec->values();
  if (values.size() <= kShown) return absl::StrJoin(values, ", ");
  return absl::StrCat(absl::StrJoin(values.begin(), values.begin() + kShown, ", "), " and ",
                      values.size() - kShown, " more");
}

bool Replace(std::string& text, std::optional<std::string> parsed) {
  if (!parsed) return false;
  text = *std::move(parsed);
  return true;
}

}  // namespace

std::optional<std::string> ScalarText(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kNull:
      return "";
    case v1::Value::kText:
      return Tidy(value.text());
    case v1::Value::kInteger:
      return absl::StrCat(value.integer());
    case v1::Value::kDecimal:
      return Tidy(value.decimal());
    case v1::Value::kBoolean:
      return value.boolean() ? "true" : "false";
    case v1::Value::kDate:
      return Tidy(value.date());
    case v1::Value::kTimestamp:
      return FormatTimestamp(FromTimestamp(value.timestamp()));
    default:
      return std::nullopt;
  }
}

bool Canonicalize(const Field& field, std::string& text) {
  switch (field.type) {
    case v1::FIELD_TYPE_INTEGER:
      return Replace(text, ParseInteger(text));
    case v1::FIELD_TYPE_DECIMAL:
      return Replace(text, ParseDecimal(text));
    case v1::FIELD_TYPE_BOOLEAN:
      return Replace(text, ParseBoolean(text));
    case v1::FIELD_TYPE_ENUM:
      return Replace(text, ParseEnum(field, text));
    case v1::FIELD_TYPE_TIMESTAMP: {
      const std::optional<absl::Time> time = ParseTimestamp(text);
      return time && Replace(text, FormatTimestamp(*time));
    }
    case v1::FIELD_TYPE_DATE:
      return IsDate(text);
    case v1::FIELD_TYPE_EMAIL:
      return IsEmail(text);
    case v1::FIELD_TYPE_PHONE:
      return IsPhone(text);
    default:
      return true;
  }
}

std::string Expectation(const Field& field) {
  switch (field.type) {
    case v1::FIELD_TYPE_INTEGER:
      return "a whole number of up to 64 bits, such as -42";
    case v1::FIELD_TYPE_DECIMAL:
      return absl::StrCat("a number of up to ", limits::kDecimalDigits, " digits, such as 1200.50");
    case v1::FIELD_TYPE_BOOLEAN:
      return "true or false";
    case v1::FIELD_TYPE_ENUM:
      return absl::StrCat("one of ", ListValues(field));
    case v1::FIELD_TYPE_TIMESTAMP:
      return "a time with its zone, such as 2024-03-01T09:30:00Z";
    case v1::FIELD_TYPE_DATE:
      return "a real day written as YYYY-MM-DD";
    case v1::FIELD_TYPE_EMAIL:
      return "one email address, such as ann@example.com";
    case v1::FIELD_TYPE_PHONE:
      return "a phone number, such as +1 202-555-0100";
    default:
      return "text";
  }
}

void ToValue(v1::FieldType type, const std::string& text, v1::Value& value) {
  switch (type) {
    case v1::FIELD_TYPE_INTEGER:
      return value.set_integer(std::stoll(text));
    case v1::FIELD_TYPE_DECIMAL:
      return value.set_decimal(text);
    case v1::FIELD_TYPE_BOOLEAN:
      return value.set_boolean(text == "true");
    case v1::FIELD_TYPE_DATE:
      return value.set_date(text);
    case v1::FIELD_TYPE_TIMESTAMP:
      *value.mutable_timestamp() = ToTimestamp(ParseTimestamp(text).value());
      return;
    default:
      return value.set_text(text);
  }
}

int CompareScalars(const Field& field, absl::string_view a, absl::string_view b) {
  switch (field.type) {
    case v1::FIELD_TYPE_INTEGER:
    case v1::FIELD_TYPE_DECIMAL:
      return CompareDecimals(a, b);
    case v1::FIELD_TYPE_ENUM:
      return PlaceOf(field, a) - PlaceOf(field, b);
    case v1::FIELD_TYPE_TIMESTAMP:
      // Without the Z, which would sort a whole second after its fractions.
      return a.substr(0, a.size() - 1).compare(b.substr(0, b.size() - 1));
    default:
      return a.compare(b);
  }
}

std::optional<absl::Time> ParseTimestamp(absl::string_view text) {
  constexpr size_t kDateBytes = 10;
  constexpr size_t kShortest = sizeof "2024-03-01T09:30:00Z" - 1;
  if (text.size() < kShortest || !IsDate(text.substr(0, kDateBytes))) return std::nullopt;
  const char* format = text[kDateBytes] == ' ' ? "%Y-%m-%d %H:%M:%E*S%Ez" : absl::RFC3339_full;
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  const int64_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  if (year < 1 || year > 9999) return std::nullopt;
  return FromTimestamp(ToTimestamp(time));  // To whole nanoseconds.
}

}  // namespace ingot
