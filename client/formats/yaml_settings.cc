#include "client/formats/yaml_settings.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/limits.h"
#include "client/formats/characters.h"

namespace ingot::formats::yaml {
namespace {

// Assigning to a YAML::Node changes what it refers to, so settings are only ever appended.
class Merger {
 public:
  // A map's own keys beat those that it merges, and an earlier merge beats a later one.
  void Add(const Setting& map, const std::set<std::string>& overridden) {
    if (map.value.IsNull()) return;
    if (!map.value.IsMap()) Fail(map.key, "expected settings here, as in {name: value}");
    std::set<std::string> own;
    for (const auto& entry : map.value) {
      if (!entry.first.IsScalar()) Fail(entry.first, "a name must be text; put it in quotes");
      if (!own.insert(entry.first.Scalar()).second) {
        Fail(entry.first, absl::StrCat(Quoted(entry.first.Scalar()), " is given twice"));
      }
    }
    own.insert(overridden.begin(), overridden.end());
    for (const auto& entry : map.value) {
      const Setting setting = {entry.first, entry.second};
      if (setting.name() == "<<") {
        if (++merges_ > limits::kYamlMerges) Fail(setting.key, "there are too many merges");
        for (const Setting& merged : Elements(setting)) Add(merged, own);
      } else if (!overridden.contains(setting.name()) && taken_.insert(setting.name()).second) {
        entries_.push_back(setting);
      }
    }
  }

  const std::vector<Setting>& entries() const { return entries_; }

 private:
  std::vector<Setting> entries_;
  std::set<std::string> taken_;
  int merges_ = 0;
};

}  // namespace

void Fail(const YAML::Node& where, const std::string& message) {
  throw YAML::Exception(where.Mark(), message);
}

void FailUnknown(const YAML::Node& where, absl::string_view what, absl::string_view word,
                 const std::vector<std::string>& known) {
  const std::string hint = DidYouMean(word, known);
  Fail(where,
       absl::StrCat("unknown ", what, " ", Quoted(word),
                    hint.empty() ? "; the choices are " + absl::StrJoin(known, ", ") : hint));
}

std::vector<Setting> Entries(const Setting& map) {
  Merger merger;
  merger.Add(map, {});
  return merger.entries();
}

std::vector<Setting> Elements(const Setting& list) {
  if (list.value.IsNull()) return {};
  if (!list.value.IsSequence()) return {list};
  std::vector<Setting> elements;
  for (const YAML::Node& element : list.value) elements.push_back({element, element});
  return elements;
}

void ReadSettings(const Setting& map, const Readers& readers) {
  std::vector<std::string> known;
  for (const auto& [name, read] : readers) known.push_back(name);
  for (const Setting& setting : Entries(map)) {
    const auto found = std::find(known.begin(), known.end(), setting.name());
    if (found == known.end()) FailUnknown(setting.key, "setting", setting.name(), known);
    readers[found - known.begin()].second(setting);
  }
}

std::string Text(const Setting& setting) {
  if (setting.value.IsNull()) {
    Fail(setting.key, R"(a value is missing; for the word itself, write "null" in quotes)");
  }
  if (!setting.value.IsScalar()) Fail(setting.key, "expected one value here, not a list or a map");
  // An escape such as "\xA0" can give bytes that the file itself did not hold.
  if (!IsUtf8(setting.value.Scalar())) Fail(setting.key, "an escape here does not give UTF-8");
  return setting.value.Scalar();
}

bool Boolean(const Setting& setting) {
  bool value = false;
  if (!YAML::convert<bool>::decode(setting.value, value)) {
    Fail(setting.key, absl::StrCat(setting.name(), " must be true or false"));
  }
  return value;
}

double Number(const Setting& setting) {
  double value = 0;
  if (!YAML::convert<double>::decode(setting.value, value)) {
    Fail(setting.key, absl::StrCat(setting.name(), " must be a number, such as 0.9"));
  }
  return value;
}

Reader TextInto(std::string* text) {
  return [text](const Setting& setting) { *text = Text(setting); };
}

Reader TextsInto(google::protobuf::RepeatedPtrField<std::string>* texts) {
  return [texts](const Setting& list) {
    for (const Setting& element : Elements(list)) texts->Add(Text(element));
  };
}

}  // namespace ingot::formats::yaml
