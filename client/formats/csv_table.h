// Finds the table in a delimited file: its delimiter, its header and its rows. It needs no model.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/csv_rows.h"
#include "client/formats/csv_sample.h"
#include "client/formats/input.h"
#include "client/formats/read_options.h"

namespace ingot::formats {

class CsvTable {
 public:
  // SampleCsv says how the header is found. `input` must outlive the table.
  static absl::StatusOr<CsvTable> Open(Input& input, const HeaderScore& score = nullptr,
                                       const ReadOptions& options = {});

  // Fails, naming the option that decides, if the header is no more than a guess.
  absl::Status CheckHeaderIsSure() const;

  // The columns' names, some of which may be blank. Empty if the file is.
  const std::vector<std::string>& header() const { return header_; }
  const std::string& header_text() const { return header_text_; }  // With its line end.
  int64_t header_line() const { return header_line_; }
  bool has_title() const { return has_title_; }  // Whether text above the header is passed over.
  char delimiter() const { return delimiter_; }

  // Null after the last row. A row without a problem has a cell for each column. Text that is not
  // UTF-8 is an error.
  absl::StatusOr<const Row*> Next();

  // Goes back to the first row.
  absl::Status Rewind();

 private:
  explicit CsvTable(Input& input) : input_(&input) {}
  void FitToHeader(Row& row) const;
  bool IsPadded(const Row& row) const;
  bool SwallowsRows(const Row& row) const;
  size_t CountProseDelimiters(absl::string_view text) const;

  Input* input_;
  char delimiter_ = ',';
  std::vector<std::string> header_;
  std::string header_text_;
  int64_t header_line_ = 0;
  bool has_title_ = false;
  bool header_is_sure_ = true;
  bool multiline_ = false;
  size_t named_width_ = 0;   // Up to the last column that has a name.
  size_t padded_width_ = 0;  // Of rows that all end in blank cells that the header lacks.
  // Whether the last column holds values or words. Unset if it holds both, or any blank.
  std::optional<bool> ends_in_values_;
  std::unique_ptr<CsvRows> rows_;
};

}  // namespace ingot::formats
