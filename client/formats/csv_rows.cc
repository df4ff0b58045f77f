#include "client/formats/csv_rows.h"

#include <algorithm>

#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/formats/entity_parts.h"

namespace ingot::formats {

CsvRows::CsvRows(Input& input, char delimiter) : input_(input) {
  csv_init(&parser_, 0);
  csv_set_delim(&parser_, delimiter);
  csv_set_blk_size(&parser_, 4 * limits::kKiB);
}

CsvRows::~CsvRows() { csv_free(&parser_); }

absl::StatusOr<Row*> CsvRows::Next() {
  while (true) {
    ASSIGN_OR_RETURN(const bool found, ReadRow());
    if (!found) return nullptr;
    const auto filled = [](absl::string_view cell) { return !cell.empty(); };
    if (!row_.problem.empty() || std::any_of(row_.cells.begin(), row_.cells.end(), filled)) {
      return &row_;
    }
  }
}

absl::StatusOr<bool> CsvRows::ReadRow() {
  row_.cells.clear();
  row_.problem.clear();
  Restart(CSV_REPALL_NL);
  size_t length = 0;
  int64_t lines = 0;
  while (!row_ended_ && length <= limits::kRowBytes) {
    ASSIGN_OR_RETURN(const Input::Line line, input_.PeekLine(length));
    if (line.step == Step::kEnd || line.too_long) {
      if (line.step == Step::kEnd && lines == 0) return false;
      break;
    }
    Parse(line.text);
    length += line.text.size();
    ++lines;
  }
  row_.line = input_.line();
  row_.text = input_.unread().substr(0, length);
  // A quote within a line may be sloppy, as in 5" nail; one that joins lines must be exact.
  if (row_ended_ && lines > 1) {
    Restart(CSV_REPALL_NL | CSV_STRICT);
    row_ended_ = Parse(row_.text) && row_ended_;
  }
  if (!row_ended_) {
    RETURN_IF_ERROR(GiveUpFirstLine());
    return true;
  }
  input_.Skip(length, lines);
  size_t start = 0;
  for (const size_t end : cell_ends_) {
    row_.cells.push_back(Trim(absl::string_view(cell_bytes_.data() + start, end - start)));
    start = end;
  }
  return true;
}

absl::Status CsvRows::GiveUpFirstLine() {
  ASSIGN_OR_RETURN(const Input::Line line, input_.PeekLine());
  row_.text = line.text;
  row_.problem = line.too_long ? TooLongReason()
                               : R"(a quote is not closed; write " as "" inside a quoted cell)";
  input_.SkipLine(line);
  return absl::OkStatus();
}

// Takes whole lines. False if strict parsing refuses them.
bool CsvRows::Parse(absl::string_view text) {
  const auto end_cell = [](void* bytes, size_t size, void* self) {
    auto& rows = *static_cast<CsvRows*>(self);
    rows.cell_bytes_.append(static_cast<const char*>(bytes), size);
    rows.cell_ends_.push_back(rows.cell_bytes_.size());
  };
  const auto end_row = [](int, void* self) { static_cast<CsvRows*>(self)->row_ended_ = true; };
  if (csv_parse(&parser_, text.data(), text.size(), end_cell, end_row, this) != text.size()) {
    return false;
  }
  const bool ends_line = text.back() == '\n' || text.back() == '\r';
  if (!ends_line) csv_parse(&parser_, "\n", 1, end_cell, end_row, this);
  return true;
}

void CsvRows::Restart(unsigned char options) {
  csv_fini(&parser_, nullptr, nullptr, nullptr);
  csv_set_opts(&parser_, options);
  cell_bytes_.clear();
  cell_ends_.clear();
  row_ended_ = false;
}

}  // namespace ingot::formats
