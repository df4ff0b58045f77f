#include "server/learn/table.h"

#include <algorithm>

#include "server/learn/mix.h"

namespace ingot::learn {

void Table::Add(Source source, absl::Span<const absl::string_view> values) {
  sources_.push_back(source);
  row_starts_.push_back(text_.size());
  for (const absl::string_view value : values.subspan(0, columns_.size())) {
    text_.append(value.begin(), value.end());
    cell_ends_.push_back(text_.size() - row_starts_.back());
  }
  first_cells_.push_back(cell_ends_.size());
}

absl::string_view Table::value(size_t row, size_t column) const {
  const size_t cell = first_cells_[row] + column;
  if (cell >= first_cells_[row + 1]) return "";
  const uint32_t start = column == 0 ? 0 : cell_ends_[cell - 1];
  return {text_.data() + row_starts_[row] + start, cell_ends_[cell] - start};
}

std::vector<uint32_t> SpreadSample(size_t size, size_t most) {
  std::vector<uint32_t> sample(std::min(size, most));
  for (size_t i = 0; i < sample.size(); ++i) {
    // Anywhere in its stretch, since a fixed stride could fall in step with the file.
    const size_t start = i * size / sample.size();
    const size_t end = (i + 1) * size / sample.size();
    sample[i] = start + Mix(i, size) % (end - start);
  }
  return sample;
}

}  // namespace ingot::learn
