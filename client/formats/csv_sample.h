// Finds a delimited file's delimiter and header from its first rows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/input.h"

namespace ingot::formats {

// How much a row looks like the header: 0 if nothing speaks for it.
using HeaderScore = std::function<int(const std::vector<std::string>& cells)>;

struct SampleRow {
  int64_t line = 0;
  std::vector<std::string> cells;  // None if the row cannot be split.
  size_t filled = 0;
};

// The top of a file as one delimiter splits it.
struct CsvSample {
  char delimiter = ',';
  std::vector<SampleRow> rows;
  size_t header = 0;  // The likeliest of `rows`.
  bool is_sure = true;
};

// The header is the row at `header_line`, which at 0 is one of blanks. By default it is the
// best-scoring row, and where none scores, the shape of the rows decides. `input` must be spooled.
absl::StatusOr<CsvSample> SampleCsv(Input& input, const HeaderScore& score,
                                    std::optional<int64_t> header_line);

// Whether `cell` is an email, a date or a number, as a column's name seldom is.
bool LooksLikeValue(absl::string_view cell);

}  // namespace ingot::formats
