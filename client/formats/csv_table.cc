#include "client/formats/csv_table.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"

namespace ingot::formats {
namespace {

template <typename Cells>
bool BlankFrom(const Cells& cells, size_t first) {
  return std::all_of(cells.begin() + first, cells.end(), [](auto& cell) { return cell.empty(); });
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

std::optional<bool> EndsInValues(std::span<const SampleRow> rows, size_t width) {
  std::optional<bool> all;
  for (const SampleRow& row : rows) {
    if (row.cells.size() != width) continue;
    const bool is_value = LooksLikeValue(row.cells.back());
    if (row.cells.back().empty() || all.value_or(is_value) != is_value) return std::nullopt;
    all = is_value;
  }
  return all;
}

bool SpansLines(absl::string_view text) {
  text = Trim(text);
  return text.find('\n') != absl::string_view::npos || text.find('\r') != absl::string_view::npos;
}

}  // namespace

absl::StatusOr<CsvTable> CsvTable::Open(Input& input, const HeaderScore& score,
                                        const ReadOptions& options) {
  RETURN_IF_ERROR(input.Spool());
  ASSIGN_OR_RETURN(const CsvSample best, SampleCsv(input, score, options.header_line));
  CsvTable table(input);
  table.delimiter_ = best.delimiter;
  table.header_is_sure_ = best.is_sure;
  table.multiline_ = options.multiline;
  if (!best.rows.empty()) {
    table.header_ = best.rows[best.header].cells;
    table.header_line_ = best.rows[best.header].line;
    if (table.header_.empty()) {
      return ErrorAt(input.name(), table.header_line_, "the header has a stray quote or no end");
    }
    table.has_title_ = best.header > 0;
    while (!BlankFrom(table.header_, table.named_width_)) ++table.named_width_;
    if (table.header_line_ == 0) table.named_width_ = table.header_.size();
    const auto body = std::span(best.rows).subspan(best.header + 1);
    table.padded_width_ = PaddedWidth(body, table.header_.size());
    table.ends_in_values_ = EndsInValues(body, table.header_.size());
  }
  // Reading past the header checks its encoding, before anyone is puzzled by its names.
  RETURN_IF_ERROR(table.Rewind());
  RETURN_IF_ERROR(table.Next().status());
  RETURN_IF_ERROR(table.Rewind());
  return table;
}

absl::Status CsvTable::CheckHeaderIsSure() const {
  if (header_is_sure_) return absl::OkStatus();
  return ErrorAt(input_->name(), header_line_,
                 absl::StrCat("cannot tell whether ", Quoted(Trim(header_text_)),
                              " is the header; give its line with --header-line N, or "
                              "--header-line 0 if the file has none"));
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
  const bool spans_lines = SpansLines(row.text);
  if (spans_lines && !multiline_ && SwallowsRows(row)) {
    row.problem =
        "a quote joins lines that each look like a row; mend the stray quotes, or give "
        "--multiline if they are one cell";
  } else if (width <= header_.size() ? width >= named_width_ : IsPadded(row)) {
    row.cells.resize(header_.size());
    return;
  } else {
    row.problem = absl::StrCat(
        "the row has ", width, width == 1 ? " cell" : " cells",
        header_line_ == 0 ? " and the table has " : " and the header has ", header_.size(),
        width > header_.size() ? "; quote a cell that holds the delimiter" : "");
  }
  if (spans_lines) row.cells.clear();  // It may hold several entities, so no one id names it.
}

// Blank cells past the header's end are harmless, unless an unquoted delimiter has pushed them
// there. It cannot have where the last column is never blank and holds what it always does.
bool CsvTable::IsPadded(const Row& row) const {
  if (!BlankFrom(row.cells, header_.size())) return false;
  size_t quoted = 0;
  for (const absl::string_view cell : row.cells) quoted += CountProseDelimiters(cell);
  if (CountProseDelimiters(row.text) > quoted) return false;
  const absl::string_view last = row.cells[header_.size() - 1];
  return row.cells.size() == padded_width_ ||
         (!last.empty() && ends_in_values_ == LooksLikeValue(last));
}

// Two stray quotes make one cell of all that is between them.
bool CsvTable::SwallowsRows(const Row& row) const {
  const auto is_whole = [&](size_t width) {
    return width > 1 && width >= named_width_ && width <= padded_width_;
  };
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const std::vector<absl::string_view> lines =
        absl::StrSplit(row.cells[i], absl::ByAnyChar("\r\n"), absl::SkipEmpty());
    bool all_whole = lines.size() > 1;
    for (size_t n = 0; n < lines.size() && all_whole; ++n) {
      const size_t own =
          1 + std::ranges::count(lines[n], delimiter_) - CountProseDelimiters(lines[n]);
      const size_t beside = n == 0 ? i : n + 1 == lines.size() ? row.cells.size() - i - 1 : 0;
      all_whole = is_whole(own + beside);
    }
    if (all_whole) return true;
  }
  return false;
}

// Those that a space follows, as in `Hale, Sons`, unless the header is spaced like that too.
size_t CsvTable::CountProseDelimiters(absl::string_view text) const {
  const std::string spaced = {delimiter_, ' '};
  if (delimiter_ == '\t' || header_text_.find(spaced) != std::string::npos) return 0;
  size_t count = 0;
  for (size_t at = text.find(spaced); at != absl::string_view::npos;
       at = text.find(spaced, at + 1)) {
    ++count;
  }
  return count;
}

}  // namespace ingot::formats
