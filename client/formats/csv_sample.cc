#include "client/formats/csv_sample.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/csv_rows.h"
#include "client/formats/spelling.h"

namespace ingot::formats {
namespace {

constexpr char kDelimiters[] = {',', ';', '\t', '|'};

using SampleRows = std::span<const SampleRow>;
using Merit = std::tuple<int, size_t, size_t>;  // Of a delimiter. The first is the header's score.

// The sample starts at `first_line`.
absl::StatusOr<CsvSample> TakeSample(Input& input, char delimiter, int64_t first_line) {
  RETURN_IF_ERROR(input.Rewind());
  CsvSample sample = {.delimiter = delimiter};
  CsvRows rows(input, delimiter);
  size_t bytes = 0;
  while (sample.rows.size() < limits::kHeaderSearchRows && bytes < limits::kRowBytes) {
    ASSIGN_OR_RETURN(const Row* row, rows.Next());
    if (row == nullptr) break;
    if (row->line < first_line) continue;
    bytes += row->text.size();
    const size_t blank = std::count(row->cells.begin(), row->cells.end(), "");
    sample.rows.push_back({row->line,
                           std::vector<std::string>(row->cells.begin(), row->cells.end()),
                           row->cells.size() - blank});
  }
  return sample;
}

// The commonest width of the rows that the delimiter splits.
struct TableShape {
  size_t rows = 0;
  size_t width = 1;
};

TableShape ShapeOfRows(SampleRows rows) {
  std::map<size_t, size_t> rows_by_width;
  for (const SampleRow& row : rows) ++rows_by_width[row.cells.size()];
  TableShape shape;
  for (const auto& [width, count] : rows_by_width) {
    if (width > 1 && count >= shape.rows) shape = {count, width};
  }
  return shape;
}

// Whether the first row could name the columns: it holds no value, and nothing found below it.
bool StartsWithNames(SampleRows rows) {
  const std::vector<std::string>& names = rows.front().cells;
  const auto shares_a_cell = [&](const SampleRow& row) {
    for (size_t i = 0; i < std::min(names.size(), row.cells.size()); ++i) {
      if (!names[i].empty() && names[i] == row.cells[i]) return row.cells != names;
    }
    return false;
  };
  return absl::c_none_of(names, LooksLikeValue) &&
         std::ranges::none_of(rows.subspan(1), shares_a_cell);
}

// Whether the first row has a cell above each column that is in use.
bool StartsComplete(SampleRows rows, size_t width) {
  const SampleRow& top = rows.front();
  return top.filled > 0 && std::ranges::all_of(rows.subspan(1), [&](const SampleRow& row) {
           for (size_t i = 0; i < width && row.cells.size() == width; ++i) {
             const bool named = i < top.cells.size() && !top.cells[i].empty();
             if (!named && !row.cells[i].empty()) return false;
           }
           return true;
         });
}

// Whether the first row has a name above a column of nothing but values, and `least` or more.
bool StartsAboveValues(SampleRows rows, size_t least) {
  const std::vector<std::string>& names = rows.front().cells;
  for (size_t i = 0; i < names.size(); ++i) {
    size_t values = 0;
    size_t others = 0;
    for (const SampleRow& row : rows.subspan(1)) {
      if (i >= row.cells.size() || row.cells[i].empty()) continue;
      ++(LooksLikeValue(row.cells[i]) ? values : others);
    }
    if (!names[i].empty() && values >= least && others == 0) return true;
  }
  return false;
}

// Whether the rows above `header` can only be titles. Above two columns they may instead be the
// top of one column, in which some values hold the delimiter.
bool HasPlainTitles(SampleRows rows, size_t header) {
  const bool set_apart = rows[header].filled > 2 || rows[header - 1].cells.size() > 1 ||
                         rows[header].line > rows[header - 1].line + 1;
  return set_apart &&
         std::ranges::all_of(rows.first(header), [](const auto& row) { return row.filled == 1; });
}

// Whether the delimiter is only a character in some values of a single column.
bool IsOneColumn(SampleRows rows) {
  const auto is_split = [](const SampleRow& row) { return row.cells.size() > 1; };
  const size_t split = std::ranges::count_if(rows, is_split);
  const bool split_are_last = std::ranges::all_of(rows.last(split), is_split);
  return !is_split(rows.front()) && split * 2 < rows.size() && (split < 2 || !split_are_last);
}

void FindHeaderByShape(CsvSample& sample) {
  const SampleRows rows = sample.rows;
  const size_t width = ShapeOfRows(rows).width;
  size_t first = 0;
  while (first + 1 < rows.size() && !StartsComplete(rows.subspan(first), width)) ++first;
  if (!StartsWithNames(rows.subspan(first))) {
    // That is a row of values, so the header leaves a column unnamed, or there is none.
    const bool fits = rows[0].cells.size() == width && rows[0].filled * 2 > rows[first].filled;
    sample.is_sure = fits && StartsWithNames(rows);
    sample.header = fits ? 0 : first;
    return;
  }
  sample.header = first;
  const SampleRows next = rows.subspan(first + 1);
  const bool has_rival = !next.empty() && StartsComplete(next, width) && StartsWithNames(next) &&
                         StartsAboveValues(next, 2);
  sample.is_sure = !has_rival && (first == 0 || HasPlainTitles(rows, first) ||
                                  StartsAboveValues(rows.subspan(first), 1));
}

Merit FindHeaderByScore(CsvSample& sample, const HeaderScore& score) {
  const TableShape shape = ShapeOfRows(sample.rows);
  Merit best = {0, shape.rows, shape.width};
  size_t most_filled = 0;
  for (size_t i = 0; i < sample.rows.size() && score; ++i) {
    const SampleRow& row = sample.rows[i];
    // Below a row that is just as full, one known name is more likely a value: ID is also Idaho.
    const int least_score = row.filled > most_filled ? 1 : 2;
    most_filled = std::max(most_filled, row.filled);
    const Merit merit = {score(row.cells), row.filled, 0};
    if (std::get<0>(merit) < least_score || merit <= best) continue;
    best = merit;
    sample.header = i;
  }
  return best;
}

// The best delimiter splits the header, and gives the most rows of its width.
Merit TakeGivenHeader(CsvSample& sample, const HeaderScore& score, int64_t line) {
  if (line == 0) {
    const size_t width = IsOneColumn(sample.rows) ? 1 : ShapeOfRows(sample.rows).width;
    sample.rows.insert(sample.rows.begin(), {.cells = std::vector<std::string>(width)});
  }
  const std::vector<std::string>& header = sample.rows.front().cells;
  const auto fits = [&](const SampleRow& row) { return row.cells.size() == header.size(); };
  return {score ? score(header) : 0, header.size() > 1, absl::c_count_if(sample.rows, fits)};
}

}  // namespace

absl::StatusOr<CsvSample> SampleCsv(Input& input, const HeaderScore& score,
                                    std::optional<int64_t> header_line) {
  CsvSample best;
  Merit best_merit;
  for (const char delimiter : kDelimiters) {
    ASSIGN_OR_RETURN(CsvSample sample, TakeSample(input, delimiter, header_line.value_or(0)));
    if (sample.rows.empty()) continue;
    const Merit merit = header_line ? TakeGivenHeader(sample, score, *header_line)
                                    : FindHeaderByScore(sample, score);
    if (!best.rows.empty() && merit <= best_merit) continue;
    best = std::move(sample);
    best_merit = merit;
  }
  if (header_line) {
    if (!best.rows.empty() && best.rows.front().line == *header_line) return best;
    return ErrorAt(input.name(), std::max<int64_t>(*header_line, 1),
                   "no row starts here, so --header-line does not fit");
  }
  if (best.rows.empty() || std::get<0>(best_merit) > 0) return best;
  if (IsOneColumn(best.rows)) {
    ASSIGN_OR_RETURN(best, TakeSample(input, kDelimiters[0], 0));
    best.is_sure = best.rows.empty() || StartsWithNames(best.rows);
  } else {
    FindHeaderByShape(best);
  }
  return best;
}

bool LooksLikeValue(absl::string_view cell) {
  const size_t at = cell.find('@');
  if (at != absl::string_view::npos) return at > 0 && absl::StrContains(cell.substr(at), '.');
  if (absl::c_none_of(cell, absl::ascii_isdigit)) return false;
  const auto is_letter = [](char c) { return absl::ascii_isalpha(c) || !absl::ascii_isascii(c); };
  return absl::c_none_of(cell, is_letter) || StartsWithIsoDate(cell) ||
         RespellDate(cell, Convention::kDayFirst);
}

}  // namespace ingot::formats
