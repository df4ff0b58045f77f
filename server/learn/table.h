// Rows of text in memory, to profile and learn from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace ingot::learn {

// The caller's number for a source. Any numbers do, as long as all calls use the same ones.
using Source = uint32_t;

// Takes the text's bytes, four more for each cell and twenty for each row. A row has no cells
// for the columns that came after it.
class Table {
 public:
  explicit Table(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  // Values are valid UTF-8, in the order of the columns. Empty and absent ones are missing, and
  // those beyond the last column are dropped.
  void Add(Source source, absl::Span<const absl::string_view> values);

  // The rows so far have no value in it.
  void AddColumn(std::string name) { columns_.push_back(std::move(name)); }

  const std::vector<std::string>& columns() const { return columns_; }
  size_t size() const { return sources_.size(); }
  Source source(size_t row) const { return sources_[row]; }

  // Valid until the next Add.
  absl::string_view value(size_t row, size_t column) const;

 private:
  std::vector<std::string> columns_;
  std::vector<Source> sources_;
  std::vector<size_t> row_starts_;         // In text_.
  std::vector<size_t> first_cells_ = {0};  // In cell_ends_, for each row and the next to come.
  std::vector<uint32_t> cell_ends_;        // From the start of the row.
  std::string text_;
};

// Up to `most` of the numbers below `size`, rising, spread over them all and always the same.
std::vector<uint32_t> SpreadSample(size_t size, size_t most);

}  // namespace ingot::learn
