// Splits delimited text into rows and cells.
#pragma once

#include <csv.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/input.h"

namespace ingot::formats {

// Its views hold until the next row is read.
struct Row {
  int64_t line = 0;  // Where it starts.
  absl::string_view text;
  std::vector<absl::string_view> cells;  // Unquoted and trimmed.
  std::string problem;                   // If set, the cells cannot be trusted.
};

// Passes over rows with no values. A stray quote spoils its own line only, not the rows after it.
class CsvRows {
 public:
  // `input` must be a file, or spooled.
  CsvRows(Input& input, char delimiter);
  CsvRows(const CsvRows&) = delete;
  CsvRows& operator=(const CsvRows&) = delete;
  ~CsvRows();

  // Null after the last row.
  absl::StatusOr<Row*> Next();

 private:
  absl::StatusOr<bool> ReadRow();
  absl::Status GiveUpFirstLine();
  bool Parse(absl::string_view text);
  void Restart(unsigned char options);

  Input& input_;
  csv_parser parser_;
  std::string cell_bytes_;
  std::vector<size_t> cell_ends_;
  bool row_ended_ = false;
  Row row_;
};

}  // namespace ingot::formats
