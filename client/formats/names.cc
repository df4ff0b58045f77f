#include "client/formats/names.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "client/formats/characters.h"

namespace ingot::formats {
namespace {

using google::protobuf::EnumDescriptor;

// Each enum starts with PREFIX_UNSPECIFIED.
absl::string_view NameAt(const EnumDescriptor& type, int index) {
  const size_t prefix = type.value(0)->name().rfind('_') + 1;
  return absl::string_view(type.value(index)->name()).substr(prefix);
}

size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

absl::string_view EnumName(const EnumDescriptor& type, int number) {
  const auto* value = type.FindValueByNumber(number);
  return NameAt(type, value == nullptr ? 0 : value->index());
}

std::optional<int> ParseEnum(const EnumDescriptor& type, absl::string_view word) {
  for (int i = 1; i < type.value_count(); ++i) {
    if (absl::EqualsIgnoreCase(NameAt(type, i), word)) return type.value(i)->number();
  }
  return std::nullopt;
}

std::vector<std::string> EnumWords(const EnumDescriptor& type) {
  std::vector<std::string> words;
  for (int i = 1; i < type.value_count(); ++i) {
    words.push_back(absl::AsciiStrToLower(NameAt(type, i)));
  }
  return words;
}

std::string DidYouMean(absl::string_view word, const std::vector<std::string>& known) {
  const std::string loose = LooseName(word);
  const std::string* closest = nullptr;
  size_t least = word.size() < 4 ? 2 : 3;
  for (const std::string& name : known) {
    if (std::max(name.size(), word.size()) - std::min(name.size(), word.size()) >= least) continue;
    if (const size_t distance = EditDistance(loose, LooseName(name)); distance < least) {
      least = distance;
      closest = &name;
    }
  }
  return closest == nullptr ? "" : absl::StrCat(" (did you mean ", Quoted(*closest), "?)");
}

}  // namespace ingot::formats
