// Strict reading of YAML settings. For use inside a reader only: like yaml-cpp itself, these throw
// a YAML::Exception that carries the line, and the reader catches it.
#pragma once

#include <yaml-cpp/yaml.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "client/formats/names.h"
#include "google/protobuf/repeated_field.h"

namespace ingot::formats::yaml {

// A value with the key that it stands under. The key gives its name and, even if the value is
// missing or an alias, its line.
struct Setting {
  YAML::Node key;
  YAML::Node value;

  const std::string& name() const { return key.Scalar(); }
};

[[noreturn]] void Fail(const YAML::Node& where, const std::string& message);

// A map's entries in order, with merge keys resolved. A repeated key fails; null is an empty map.
std::vector<Setting> Entries(const Setting& map);

// A list's elements. A single value is a list of one, and null an empty list.
std::vector<Setting> Elements(const Setting& list);

// Hands each entry of `map` to the reader of its name. Any other name fails.
using Reader = std::function<void(const Setting&)>;
using Readers = std::vector<std::pair<std::string, Reader>>;
void ReadSettings(const Setting& map, const Readers& readers);

std::string Text(const Setting& setting);
bool Boolean(const Setting& setting);
double Number(const Setting& setting);

Reader TextInto(std::string* text);
Reader TextsInto(google::protobuf::RepeatedPtrField<std::string>* texts);

[[noreturn]] void FailUnknown(const YAML::Node& where, absl::string_view what,
                              absl::string_view word, const std::vector<std::string>& known);

template <typename Enum>
Enum Choice(const Setting& setting, absl::string_view what) {
  const std::string word = Text(setting);
  if (const auto value = ParseEnum<Enum>(word)) return *value;
  FailUnknown(setting.key, what, word, EnumWords<Enum>());
}

}  // namespace ingot::formats::yaml
