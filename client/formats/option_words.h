// The read options that are given in words, on the command line and over HTTP alike.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/read_options.h"

namespace ingot::formats {

// Each is named for its option.
struct OptionWords {
  std::string id = "id";
  std::vector<std::string> ignore;
  std::vector<std::string> map;      // COLUMN=FIELD
  std::vector<std::string> dates;    // [COLUMN=]ORDER
  std::vector<std::string> decimal;  // [COLUMN=]MARK
  std::optional<std::string> timezone;
};

absl::StatusOr<ReadOptions> ParseOptionWords(const OptionWords& words);

// The option and the word that choose `convention`, such as --dates and dmy.
std::pair<absl::string_view, absl::string_view> WordsFor(Convention convention);

}  // namespace ingot::formats
