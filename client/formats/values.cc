#include "client/formats/values.h"

#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "base/masked.h"

namespace ingot::formats {

std::string TimeText(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ",
                          absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos()),
                          absl::UTCTimeZone());
}

google::protobuf::Timestamp ToTimestamp(absl::Time time) {
  const timespec parts = absl::ToTimespec(time);
  google::protobuf::Timestamp timestamp;
  timestamp.set_seconds(parts.tv_sec);
  timestamp.set_nanos(static_cast<int32_t>(parts.tv_nsec));
  return timestamp;
}

std::string ShortestText(double number) {
  std::array<char, 32> text;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

std::string ScalarText(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kText:
      return value.text();
    case v1::Value::kInteger:
      return absl::StrCat(value.integer());
    case v1::Value::kDecimal:
      return value.decimal();
    case v1::Value::kBoolean:
      return value.boolean() ? "true" : "false";
    case v1::Value::kDate:
      return value.date();
    case v1::Value::kTimestamp:
      return TimeText(value.timestamp());
    case v1::Value::kMasked:
      return kMaskedText;
    default:
      return "";
  }
}

const v1::Field& FieldNamed(const FieldList& fields, absl::string_view name) {
  for (const v1::Field& field : fields) {
    if (field.name() == name) return field;
  }
  return v1::Field::default_instance();
}

}  // namespace ingot::formats
