// Tells from all of a CSV column's cells whether it holds dates, times or numbers that a reader
// should respell.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/column_spelling.h"

namespace ingot::formats {

// Observe each cell that is not blank, then Settle.
class ColumnGuess {
 public:
  ColumnGuess(absl::string_view column, char delimiter, const ReadOptions& options);

  void Observe(absl::string_view cell, int64_t line);
  bool has_values() const { return cells_ > 0; }

  // The type to read the column as, which is text if it needs no respelling. Fails, naming the
  // option that decides, if the cells can be read in two ways.
  absl::StatusOr<v1::FieldType> Settle(absl::string_view file);

 private:
  struct Candidate {
    v1::FieldType type;
    ColumnSpelling spelling;
    int64_t respelled = 0;
    int64_t misfits = 0;
  };

  void ObserveNumber(absl::string_view cell, int64_t line);

  std::string column_;
  std::vector<Candidate> candidates_;  // Those not yet ruled out.
  int64_t cells_ = 0;
  // The first cell like 192.168.100.200, which only a fraction in its column shows to be a number.
  std::string grouped_;
  int64_t grouped_line_ = 0;
  bool has_fraction_ = false;
};

}  // namespace ingot::formats
