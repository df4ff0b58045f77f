// What a user says about how a file is to be read.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/time/time.h"

namespace ingot::formats {

enum class Format { kCsv, kJson };

// The two ways to read 03/04/2021, and the two ways to read 1.234.
enum class Convention { kDayFirst, kMonthFirst, kDecimalPoint, kDecimalComma };

// Columns, which in JSON are an entity's own keys, are named here by their LooseName.
struct ReadOptions {
  std::optional<Format> format;  // If unset, told by the extension or else the first character.
  std::string encoding;          // UTF-8 if empty.
  std::string id_column = "id";
  std::map<std::string, std::string> targets;  // Column to field. An empty field ignores it.
  bool blank_clears = false;
  // By column, with "" for all the others.
  std::map<std::string, Convention> dates;
  std::map<std::string, Convention> decimals;
  std::optional<absl::TimeZone> zone;  // Of times that have no offset.
};

}  // namespace ingot::formats
