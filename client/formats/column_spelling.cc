#include "client/formats/column_spelling.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "client/formats/characters.h"
#include "client/formats/input.h"
#include "client/formats/spelling.h"

namespace ingot::formats {

ColumnSpelling::ColumnSpelling(absl::string_view column, v1::FieldType type, char delimiter,
                               const ReadOptions& options)
    : column_(column),
      type_(type),
      comma_delimited_(delimiter == ','),
      zone_(options.zone),
      first_(IsNumber() ? Convention::kDecimalPoint : Convention::kDayFirst),
      second_(IsNumber() ? Convention::kDecimalComma : Convention::kMonthFirst) {
  const auto& given = IsNumber() ? options.decimals : options.dates;
  for (const std::string& name : {std::string(), LooseName(column)}) {
    if (const auto found = given.find(name); found != given.end()) chosen_ = found->second;
  }
}

bool ColumnSpelling::IsNumber() const {
  return type_ == v1::FIELD_TYPE_INTEGER || type_ == v1::FIELD_TYPE_DECIMAL;
}

// Most cells are already as the hub wants them, and this lets them by quickly.
bool ColumnSpelling::NeedsReading(absl::string_view cell) const {
  if (IsNumber()) return !IsDigits(cell);
  if (type_ == v1::FIELD_TYPE_DATE) return cell.size() != 10 || !StartsWithIsoDate(cell);
  if (type_ == v1::FIELD_TYPE_TIMESTAMP) {
    return cell.size() < 20 || !StartsWithIsoDate(cell) || cell[10] != 'T' || cell.back() != 'Z';
  }
  return type_ == v1::FIELD_TYPE_BOOLEAN;
}

std::optional<std::string> ColumnSpelling::Read(absl::string_view cell, Convention convention,
                                                const std::optional<absl::TimeZone>& zone) const {
  if (IsNumber()) return RespellNumber(cell, convention);
  if (type_ == v1::FIELD_TYPE_DATE) return RespellDate(cell, convention);
  if (type_ == v1::FIELD_TYPE_TIMESTAMP) return RespellTimestamp(cell, convention, zone);
  return RespellBoolean(cell);
}

void ColumnSpelling::Observe(absl::string_view cell, int64_t line) {
  if (type_ == v1::FIELD_TYPE_BOOLEAN || !NeedsReading(cell)) return;
  const auto note = [&](Witness& witness) {
    if (!witness) witness = {std::string(cell), line};
  };
  const auto first = Read(cell, first_, absl::UTCTimeZone());
  const auto second = Read(cell, second_, absl::UTCTimeZone());
  if (!first && !second) return;
  if (first && second && first != second && absl::StrContains(cell, ',')) note(either_with_comma_);
  if (first != second) note(!second ? only_first_ : !first ? only_second_ : either_);
  if (type_ == v1::FIELD_TYPE_TIMESTAMP && !zone_ && !Read(cell, first ? first_ : second_, zone_)) {
    note(zoneless_);
  }
}

absl::Status ColumnSpelling::Settle(absl::string_view file) {
  const auto error = [&](const Witness& witness, const auto&... parts) {
    return ErrorAt(
        file, witness.line,
        absl::StrCat("in column ", Quoted(column_), ", ", Quoted(witness.cell), parts...));
  };
  if (zoneless_) {
    return error(zoneless_, " has no time zone; give --timezone, such as UTC or Europe/Berlin");
  }
  if (chosen_) return absl::OkStatus();
  const absl::string_view options =
      IsNumber() ? "give --decimal point or --decimal comma" : "give --dates dmy or --dates mdy";
  if (only_first_ && only_second_) {
    return error(only_second_, " is not written as ", Quoted(only_first_.cell), " is on line ",
                 only_first_.line, "; ", options);
  }
  if (either_ && !only_first_ && !only_second_ && !UsualReadingHolds()) {
    return error(either_, " could be ", *Read(either_.cell, first_, absl::UTCTimeZone()), " or ",
                 *Read(either_.cell, second_, absl::UTCTimeZone()), "; ", options);
  }
  chosen_ = only_second_ ? second_ : first_;
  return absl::OkStatus();
}

// Commas between cells come from places that write a decimal point. There 1.234 is what it seems,
// and so is 1,234 in a column of whole numbers.
bool ColumnSpelling::UsualReadingHolds() const {
  return IsNumber() && comma_delimited_ && (type_ == v1::FIELD_TYPE_INTEGER || !either_with_comma_);
}

std::optional<std::string> ColumnSpelling::Respell(absl::string_view cell) const {
  return NeedsReading(cell) ? Read(cell, *chosen_, zone_) : std::nullopt;
}

}  // namespace ingot::formats
