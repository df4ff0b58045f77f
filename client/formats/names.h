// The API's enums as people write them, and help with names that are spelled wrong.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"

namespace ingot::formats {

absl::string_view EnumName(const google::protobuf::EnumDescriptor& type, int number);
std::optional<int> ParseEnum(const google::protobuf::EnumDescriptor& type, absl::string_view word);
std::vector<std::string> EnumWords(const google::protobuf::EnumDescriptor& type);

// "CREATED" for OUTCOME_CREATED.
template <typename Enum>
absl::string_view EnumName(Enum value) {
  return EnumName(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// "created" for OUTCOME_CREATED.
template <typename Enum>
std::string EnumWord(Enum value) {
  return absl::AsciiStrToLower(EnumName(value));
}

// Reads such a name in any letter case. It never gives the unspecified value.
template <typename Enum>
std::optional<Enum> ParseEnum(absl::string_view word) {
  const auto number = ParseEnum(*google::protobuf::GetEnumDescriptor<Enum>(), word);
  return number ? std::optional(static_cast<Enum>(*number)) : std::nullopt;
}

// All that ParseEnum reads, in lower case.
template <typename Enum>
std::vector<std::string> EnumWords() {
  return EnumWords(*google::protobuf::GetEnumDescriptor<Enum>());
}

// ` (did you mean "name"?)` if one of `known` is close to `word`; otherwise nothing.
std::string DidYouMean(absl::string_view word, const std::vector<std::string>& known);

}  // namespace ingot::formats
