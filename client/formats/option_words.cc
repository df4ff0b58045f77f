#include "client/formats/option_words.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/formats/characters.h"

namespace ingot::formats {
namespace {

std::string ColumnKey(absl::string_view name) { return LooseName(Trim(name)); }

// COLUMN=VALUE as its two parts. With no `=` the column is empty.
std::pair<std::string, std::string> SplitColumn(absl::string_view word) {
  const size_t equals = word.rfind('=');
  if (equals == absl::string_view::npos) return {"", std::string(word)};
  return {ColumnKey(word.substr(0, equals)), std::string(Trim(word.substr(equals + 1)))};
}

absl::StatusOr<std::map<std::string, Convention>> ParseConventions(
    const std::vector<std::string>& words, Convention one, Convention other) {
  const auto [option, first] = WordsFor(one);
  const absl::string_view second = WordsFor(other).second;
  std::map<std::string, Convention> by_column;
  for (const std::string& word : words) {
    const auto [column, choice] = SplitColumn(word);
    const std::string name = LooseName(choice);
    if (name != first && name != second) {
      return absl::InvalidArgumentError(
          absl::StrCat(option, " takes ", first, " or ", second, ", not ", Quoted(choice)));
    }
    by_column[column] = name == first ? one : other;
  }
  return by_column;
}

absl::StatusOr<std::map<std::string, std::string>> ParseTargets(const OptionWords& words) {
  std::map<std::string, std::string> targets;
  for (const std::string& column : words.ignore) targets[ColumnKey(column)] = "";
  for (const std::string& word : words.map) {
    const auto [column, field] = SplitColumn(word);
    if (column.empty() || field.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("--map takes COLUMN=FIELD, not ", Quoted(word)));
    }
    if (!targets.emplace(column, field).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("--map and --ignore name ", Quoted(column), " twice"));
    }
  }
  return targets;
}

absl::StatusOr<absl::TimeZone> ZoneNamed(const std::string& name) {
  // The library would also open a path, and the name may come from the network.
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("/_+-", c); };
  const bool is_name = !name.starts_with('/') && std::ranges::all_of(name, fits);
  if (absl::TimeZone zone; is_name && absl::LoadTimeZone(name, &zone)) return zone;
  return absl::InvalidArgumentError(absl::StrCat(
      "--timezone ", Quoted(name), " is unknown; try a name such as UTC or Europe/Berlin"));
}

}  // namespace

absl::StatusOr<ReadOptions> ParseOptionWords(const OptionWords& words) {
  using enum Convention;
  ReadOptions options;
  options.id_column = ColumnKey(words.id);
  ASSIGN_OR_RETURN(options.targets, ParseTargets(words));
  ASSIGN_OR_RETURN(options.dates, ParseConventions(words.dates, kDayFirst, kMonthFirst));
  ASSIGN_OR_RETURN(options.decimals, ParseConventions(words.decimal, kDecimalComma, kDecimalPoint));
  if (words.timezone) {
    ASSIGN_OR_RETURN(options.zone, ZoneNamed(*words.timezone));
  }
  return options;
}

std::pair<absl::string_view, absl::string_view> WordsFor(Convention convention) {
  // In the order of Convention.
  constexpr std::array<std::pair<const char*, const char*>, 4> kWords = {
      {{"--dates", "dmy"}, {"--dates", "mdy"}, {"--decimal", "point"}, {"--decimal", "comma"}}};
  return kWords.at(static_cast<size_t>(convention));
}

}  // namespace ingot::formats
