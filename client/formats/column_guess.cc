#include "client/formats/column_guess.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/formats/input.h"
#include "client/formats/spelling.h"

namespace ingot::formats {
namespace {

// A date is unmistakable, so one cell in this many may be something else. A number is not: among
// house numbers, 1,2 is no fraction.
constexpr int64_t kCellsPerStrayDate = 10;
constexpr int64_t kStraysBeforeGivingUp = 100;

enum class Fit { kAsItIs, kRespelled, kNot };

// Bare digits are never taken for a date, nor digits with spaces or a sign for a number: they may
// be a code or a phone.
Fit FitOf(absl::string_view cell, v1::FieldType type) {
  if (type == v1::FIELD_TYPE_DECIMAL) {
    if (IsDigits(cell.substr(cell.front() == '-' ? 1 : 0))) return Fit::kAsItIs;
    const bool fits = cell.find_first_of(".,") != absl::string_view::npos &&
                      (RespellNumber(cell, Convention::kDecimalPoint) ||
                       RespellNumber(cell, Convention::kDecimalComma));
    return fits ? Fit::kRespelled : Fit::kNot;
  }
  if (IsDigits(cell)) return Fit::kNot;
  const bool is_date = type == v1::FIELD_TYPE_DATE;
  if (cell.size() == 10 && StartsWithIsoDate(cell)) return is_date ? Fit::kAsItIs : Fit::kNot;
  for (const Convention order : {Convention::kDayFirst, Convention::kMonthFirst}) {
    if (is_date ? RespellDate(cell, order) : RespellTimestamp(cell, order, absl::UTCTimeZone())) {
      return Fit::kRespelled;
    }
  }
  return Fit::kNot;
}

}  // namespace

ColumnGuess::ColumnGuess(absl::string_view column, char delimiter, const ReadOptions& options)
    : column_(column) {
  for (const auto type : {v1::FIELD_TYPE_DATE, v1::FIELD_TYPE_TIMESTAMP, v1::FIELD_TYPE_DECIMAL}) {
    candidates_.push_back({type, ColumnSpelling(column, type, delimiter, options)});
  }
}

void ColumnGuess::Observe(absl::string_view cell, int64_t line) {
  ++cells_;
  for (auto each = candidates_.begin(); each != candidates_.end();) {
    const Fit fit = FitOf(cell, each->type);
    if (fit == Fit::kRespelled) {
      ++each->respelled;
      each->spelling.Observe(cell, line);
      if (each->type == v1::FIELD_TYPE_DECIMAL && !has_fraction_) ObserveNumber(cell, line);
    }
    const bool ruled_out =
        fit == Fit::kNot && (each->type == v1::FIELD_TYPE_DECIMAL ||
                             ++each->misfits > kStraysBeforeGivingUp + cells_ / kCellsPerStrayDate);
    each = ruled_out ? candidates_.erase(each) : each + 1;
  }
}

void ColumnGuess::ObserveNumber(absl::string_view cell, int64_t line) {
  const auto by_point = RespellNumber(cell, Convention::kDecimalPoint);
  const auto by_comma = RespellNumber(cell, Convention::kDecimalComma);
  if (by_point && by_comma) return;
  has_fraction_ = absl::StrContains(by_point ? *by_point : *by_comma, '.');
  if (has_fraction_ || !grouped_.empty()) return;
  grouped_ = std::string(cell);
  grouped_line_ = line;
}

absl::StatusOr<v1::FieldType> ColumnGuess::Settle(absl::string_view file) {
  for (Candidate& each : candidates_) {
    if (each.misfits * kCellsPerStrayDate > cells_) continue;
    if (each.respelled == 0) break;
    if (each.type == v1::FIELD_TYPE_DECIMAL && !has_fraction_ && !grouped_.empty() &&
        !each.spelling.convention()) {
      return ErrorAt(
          file, grouped_line_,
          absl::StrCat("in column ", Quoted(column_), ", ", Quoted(grouped_),
                       " could be a code or a number; for a number, give --decimal COLUMN=",
                       absl::StrContains(grouped_, '.') ? "comma" : "point"));
    }
    RETURN_IF_ERROR(each.spelling.Settle(file));
    return each.type;
  }
  return v1::FIELD_TYPE_TEXT;
}

}  // namespace ingot::formats
