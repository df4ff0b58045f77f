// What every way of showing a record shares: scalars as text, times, and the order of fields.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/value.pb.h"

namespace ingot::formats {

using Values = google::protobuf::Map<std::string, v1::Value>;
using FieldList = google::protobuf::RepeatedPtrField<v1::Field>;

// RFC 3339 in UTC, with as many digits of a second as it takes.
std::string TimeText(const google::protobuf::Timestamp& time);

google::protobuf::Timestamp ToTimestamp(absl::Time time);

// The fewest digits that read back as `number`: 0.92, not 0.92000000000000004.
std::string ShortestText(double number);

// The canonical text of a single value. Empty for null, and kMaskedText for a masked one.
std::string ScalarText(const v1::Value& value);

// The field of that name, or one that says nothing if there is none.
const v1::Field& FieldNamed(const FieldList& fields, absl::string_view name);

// Calls `visit(name, value, field)` in the order of `fields`. Values that they lack, as an old
// version may hold, follow by name.
template <typename ByName, typename Visit>
void ForEachValue(const ByName& values, const FieldList& fields, Visit visit) {
  size_t left = values.size();
  for (auto field = fields.begin(); field != fields.end() && left > 0; ++field) {
    const auto found = values.find(field->name());
    if (found == values.end()) continue;
    visit(found->first, found->second, *field);
    --left;
  }
  if (left == 0) return;
  std::vector<std::string> others;
  for (const auto& [name, value] : values) {
    if (FieldNamed(fields, name).name().empty()) others.emplace_back(name);
  }
  std::sort(others.begin(), others.end());
  for (const std::string& name : others) {
    const auto found = values.find(name);
    visit(found->first, found->second, v1::Field::default_instance());
  }
}

}  // namespace ingot::formats
