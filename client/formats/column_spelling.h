// Settles how one column spells its dates or numbers from all of its cells, never cell by cell.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/formats/read_options.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

// Observe each cell, then Settle, then Respell each cell.
class ColumnSpelling {
 public:
  ColumnSpelling(absl::string_view column, v1::FieldType type, char delimiter,
                 const ReadOptions& options);

  void Observe(absl::string_view cell, int64_t line);

  // Fails, naming the option that decides, if the cells can be read in two ways.
  absl::Status Settle(absl::string_view file);

  // What an option chose or, after Settle, the cells did. Nothing if none of them depends on it.
  std::optional<Convention> convention() const {
    return only_first_ || only_second_ || either_ ? chosen_ : std::nullopt;
  }

  // Nothing if the cell goes to the hub as it is: it needs no change, or the hub will refuse it.
  std::optional<std::string> Respell(absl::string_view cell) const;

 private:
  // The first cell that showed something.
  struct Witness {
    std::string cell;
    int64_t line = 0;
    explicit operator bool() const { return line != 0; }
  };

  bool IsNumber() const;
  bool UsualReadingHolds() const;
  bool NeedsReading(absl::string_view cell) const;
  std::optional<std::string> Read(absl::string_view cell, Convention convention,
                                  const std::optional<absl::TimeZone>& zone) const;

  std::string column_;
  v1::FieldType type_;
  bool comma_delimited_;
  std::optional<absl::TimeZone> zone_;
  Convention first_;
  Convention second_;
  std::optional<Convention> chosen_;
  Witness only_first_;
  Witness only_second_;
  Witness either_;
  Witness either_with_comma_;
  Witness zoneless_;
};

}  // namespace ingot::formats
