// Records and their changes, laid out for people. No control character is left in the text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/record.pb.h"

namespace ingot::formats {

using Table = std::vector<std::vector<std::string>>;

// A line for each row, with the columns lined up.
std::string TableText(const Table& rows, absl::string_view indent = "");

// 1,234,567.
std::string Grouped(int64_t number);

// "1 entity" or "1,200 entities".
std::string Count(int64_t number, absl::string_view one, absl::string_view many);

std::string RecordText(const v1::Record& record, const v1::Model& model);

// One line: the version, when, who and what.
std::string ChangeText(const v1::Change& change, const v1::Model& model);

}  // namespace ingot::formats
