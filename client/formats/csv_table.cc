#include "client/formats/csv_table.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"

namespace ingot::formats {
namespace {

constexpr char kDelimiters[] = {',', ';', '\t', '|'};

struct SampleRow {
  int64_t line;
  std::vector<std::string> cells;
  size_t filled;
};

// The top of the file as one delimiter splits it, and the likeliest header there.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows;
  size_t header = 0;
  std::tuple<int, size_t, size_t> merit;
};

template <typename Cells>
bool BlankFrom(const Cells& cells, size_t first) {
  return std::all_of(cells.begin() + first, cells.end(), [](auto& cell) { return cell.empty(); });
}

absl::StatusOr<Sample> TakeSample(Input& input, char delimiter) {
  RETURN_IF_ERROR(input.Rewind());
  Sample sample = {.delimiter = delimiter};
  CsvRows rows(input, delimiter);
  size_t bytes = 0;
  for (size_t i = 0; i < limits::kHeaderSearchRows && bytes < limits::kRowBytes; ++i) {
    ASSIGN_OR_RETURN(const Row* row, rows.Next());
    if (row == nullptr) break;
    bytes += row->text.size();
    const size_t blank = std::count(row->cells.begin(), row->cells.end(), "");
    sample.rows.push_back({row->line,
                           std::vector<std::string>(row->cells.begin(), row->cells.end()),
                           row->cells.size() - blank});
  }
  return sample;
}

// The table is as wide as most rows are, and starts at the first such row that is mostly filled.
void FindHeaderByShape(Sample& sample) {
  std::map<size_t, size_t> rows_by_width;
  size_t most_filled = 0;
  for (const SampleRow& row : sample.rows) {
    const size_t width = row.cells.size();
    if (width < 2) continue;
    sample.merit = std::max(sample.merit, {0, ++rows_by_width[width], width});
    most_filled = std::max(most_filled, row.filled);
  }
  const auto header = std::find_if(sample.rows.begin(), sample.rows.end(), [&](const auto& row) {
    return row.cells.size() == std::get<2>(sample.merit) && row.filled * 2 > most_filled;
  });
  if (header != sample.rows.end()) sample.header = header - sample.rows.begin();
}

void FindHeaderByScore(Sample& sample, const CsvTable::HeaderScore& score) {
  size_t most_filled = 0;
  for (size_t i = 0; i < sample.rows.size(); ++i) {
    const SampleRow& row = sample.rows[i];
    // Below a row that is just as full, one known name is more likely a value: ID is also Idaho.
    const int least_score = row.filled > most_filled ? 1 : 2;
    most_filled = std::max(most_filled, row.filled);
    const std::tuple<int, size_t, size_t> merit = {score(row.cells), row.filled, 0};
    if (std::get<0>(merit) < least_score || merit <= sample.merit) continue;
    sample.merit = merit;
    sample.header = i;
  }
}

// One row with a blank cell too many may hold an unquoted delimiter. If all do, it is padding.
size_t PaddedWidth(std::span<const SampleRow> rows, size_t header_width) {
  if (rows.size() < 2) return header_width;
  const size_t width = rows.front().cells.size();
  const bool padded = width > header_width && std::all_of(rows.begin(), rows.end(), [&](auto& row) {
                        return row.cells.size() == width && BlankFrom(row.cells, header_width);
                      });
  return padded ? width : header_width;
}

}  // namespace

absl::StatusOr<CsvTable> CsvTable::Open(Input& input, const HeaderScore& score) {
  RETURN_IF_ERROR(input.Spool());
  Sample best;
  for (const char delimiter : kDelimiters) {
    ASSIGN_OR_RETURN(Sample sample, TakeSample(input, delimiter));
    FindHeaderByShape(sample);
    if (score) FindHeaderByScore(sample, score);
    if (best.rows.empty() || sample.merit > best.merit) best = std::move(sample);
  }
  CsvTable table(input);
  table.delimiter_ = best.delimiter;
  if (!best.rows.empty()) {
    table.header_ = best.rows[best.header].cells;
    table.header_line_ = best.rows[best.header].line;
    if (table.header_.empty()) {
      return ErrorAt(input.name(), table.header_line_, "the header has a stray quote or no end");
    }
    table.has_title_ = best.header > 0;
    while (!BlankFrom(table.header_, table.named_width_)) ++table.named_width_;
    table.padded_width_ =
        PaddedWidth(std::span(best.rows).subspan(best.header + 1), table.header_.size());
  }
  // Reading past the header checks its encoding, before anyone is puzzled by its names.
  RETURN_IF_ERROR(table.Rewind());
  RETURN_IF_ERROR(table.Next().status());
  RETURN_IF_ERROR(table.Rewind());
  return table;
}

absl::Status CsvTable::Rewind() {
  rows_ = std::make_unique<CsvRows>(*input_, delimiter_);
  return input_->Rewind();
}

absl::StatusOr<const Row*> CsvTable::Next() {
  while (true) {
    ASSIGN_OR_RETURN(Row* const row, rows_->Next());
    if (row == nullptr) return nullptr;
    // An over-long row is cut off, perhaps within a character.
    if (row->text.size() != limits::kRowBytes && !IsUtf8(row->text)) {
      return ErrorAt(input_->name(), row->line,
                     absl::StrCat(Quoted(Trim(row->text)), " is not UTF-8; name the file's ",
                                  "encoding with --encoding, such as windows-1252"));
    }
    if (row->line == header_line_) header_text_ = std::string(row->text);
    // Files that were joined end to end repeat their header.
    if (row->line <= header_line_ ||
        std::equal(header_.begin(), header_.end(), row->cells.begin(), row->cells.end())) {
      continue;
    }
    if (row->problem.empty()) FitToHeader(*row);
    return row;
  }
}

void CsvTable::FitToHeader(Row& row) const {
  const size_t width = row.cells.size();
  const bool fits = width <= header_.size()
                        ? width >= named_width_
                        : width == padded_width_ && BlankFrom(row.cells, header_.size());
  if (fits) {
    row.cells.resize(header_.size());
    return;
  }
  row.problem = absl::StrCat(
      "the row has ", width, width == 1 ? " cell" : " cells", " and the header has ",
      header_.size(), width > header_.size() ? "; quote a cell that holds the delimiter" : "");
}

}  // namespace ingot::formats
