// Records and their changes, laid out for people. No control character is left in the text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "client/formats/values.h"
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

// RFC 3339 in UTC, without the fraction of a second.
std::string ToTheSecond(google::protobuf::Timestamp time);

// A line for each value or item, indented. A write's nulls and ops are shown too.
std::string FieldsText(const Values& values, const v1::Model& model);

// Any value on one line, for a cell of a Table, which escapes it.
std::string ValueCell(const v1::Value& value, const v1::Field& field);

// A record's id, links and first values, for a cell too: enough to tell it from another.
std::string RecordCell(const v1::Record& record, const v1::Model& model);

// One line: the id, the version, the state and when it last changed.
std::string RecordHeading(const v1::Record& record);

std::string RecordText(const v1::Record& record, const v1::Model& model);

// A few words, not yet escaped, for each link, field and item that changed.
std::vector<std::string> DifferenceParts(const v1::Change& change, const v1::Model& model);

// One line: the version, when, who and what.
std::string ChangeText(const v1::Change& change, const v1::Model& model);

}  // namespace ingot::formats
