#include "client/formats/survey.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/formats/column_guess.h"
#include "client/formats/csv_columns.h"
#include "client/formats/entity_parts.h"
#include "client/formats/entity_reader.h"
#include "client/formats/made_names.h"
#include "client/formats/spelling.h"

namespace ingot::formats {
namespace {

// A header, a key or an element.
struct Found {
  std::string name;
  std::string key;     // What ReadOptions::targets know it by.
  std::string target;  // A field, `group.member` or a role such as `id`. Empty if not yet chosen.
  v1::FieldType type = v1::FIELD_TYPE_TEXT;
  bool ambiguous = false;
  bool is_collection = false;
  int64_t rounded = 0;
};

absl::Status TooWide(const Input& input) {
  return absl::InvalidArgumentError(
      absl::StrCat(input.name(), " has more than the limit of ", limits::kModelFields, " fields"));
}

absl::StatusOr<std::vector<Found>> FindHeaders(Input& input, Survey& survey) {
  const ReadOptions& options = survey.options;
  ASSIGN_OR_RETURN(CsvTable table,
                   CsvTable::Open(input, ScoreByModel(survey.model, options), options));
  RETURN_IF_ERROR(table.CheckHeaderIsSure());
  const std::vector<std::string>& header = table.header();
  std::vector<int64_t> rounded(header.size());
  std::vector<ColumnGuess> guesses;
  guesses.reserve(header.size());
  for (size_t i = 0; i < header.size(); ++i) {
    guesses.emplace_back(ColumnName(header, i), table.delimiter(), options);
  }
  while (true) {
    ASSIGN_OR_RETURN(const Row* row, table.Next());
    if (row == nullptr) break;
    for (size_t i = 0; i < header.size() && row->problem.empty(); ++i) {
      if (!row->cells[i].empty()) guesses[i].Observe(row->cells[i], row->line);
      if (LostDigits(row->cells[i])) ++rounded[i];
    }
  }

  std::vector<Found> all;
  std::set<std::string> keys;
  for (size_t i = 0; i < header.size(); ++i) {
    if (header[i].empty() && !guesses[i].has_values()) continue;
    Found found = {.name = ColumnName(header, i), .rounded = rounded[i]};
    found.key = LooseName(found.name);
    const bool by_position = options.targets.contains(PositionName(i));
    if (by_position || !keys.insert(found.key).second) found.key = PositionName(i);
    if (const auto given = options.targets.find(found.key); given != options.targets.end()) {
      if (given->second.empty()) continue;
      found.target = given->second;
    }
    const absl::StatusOr<v1::FieldType> type = guesses[i].Settle(input.name());
    found.type = type.value_or(v1::FIELD_TYPE_TEXT);
    found.ambiguous = !type.ok();
    if (!type.ok())
      survey.notes.push_back(absl::StrCat(type.status().message(), ". It stays text"));
    all.push_back(std::move(found));
  }
  return all;
}

// An entity's fields have no order, but its text has.
size_t PlaceInText(const std::string& loose_text, const std::string& key) {
  return std::min(loose_text.find(absl::StrCat("\"", key, "\"")),
                  loose_text.find(absl::StrCat("<", key, ">")));
}

absl::StatusOr<std::vector<Found>> FindKeys(Input& input, Survey& survey) {
  ASSIGN_OR_RETURN(const auto reader, OpenReader(input, survey.model, survey.options));
  absl::flat_hash_map<std::string, bool> is_collection;
  std::vector<Found> all;
  std::vector<char> block(64 * limits::kKiB);
  int64_t rows = 0;
  std::string wrapper;  // A key that holds a list of objects.
  while (all.size() <= limits::kModelFields) {
    google::protobuf::Arena arena(block.data(), block.size());
    auto& entity = *google::protobuf::Arena::CreateMessage<v1::Entity>(&arena);
    ASSIGN_OR_RETURN(const Step step, reader->Next(entity));
    if (step == Step::kEnd) break;
    ++rows;
    survey.has_ids |= !entity.id().empty();
    if (entity.fields().size() > limits::kModelFields) return TooWide(input);
    std::set<std::pair<size_t, std::string>> fresh;
    std::string loose_text;
    for (const auto& [name, value] : entity.fields()) {
      const auto [known, is_new] = is_collection.try_emplace(name, false);
      known->second |= value.has_collection();
      survey.is_nested |= value.has_collection() || value.has_group();
      const auto& items = value.collection().items();
      if (rows == 1 && !items.empty() && !items[0].fields().empty())
        wrapper = std::max(wrapper, name);
      if (!is_new) continue;
      if (fresh.empty()) loose_text = LooseName(reader->RowText());
      fresh.emplace(PlaceInText(loose_text, LooseName(name)), name);
    }
    for (const auto& [place, name] : fresh) all.push_back({.name = name, .key = LooseName(name)});
  }
  if (rows == 1 && !survey.has_ids && !wrapper.empty()) {
    survey.notes.push_back(absl::StrCat(input.name(), " is read as one row. If ", Quoted(wrapper),
                                        " only wraps the rows, give its array alone"));
  }
  for (Found& found : all) {
    found.is_collection = is_collection[found.name];
    const auto is_it = [&](const auto& given) { return given.second == found.name; };
    if (found.name != "id" && absl::c_any_of(survey.options.targets, is_it))
      found.target = found.name;
  }
  return all;
}

// `address.city` beside `address.street` is a member of a group, but `first.name` alone is not.
std::string GroupOf(const Found& found, const std::vector<Found>& all) {
  const size_t dot = found.key.find('.');
  std::string group = found.key.substr(0, dot);
  if (dot == std::string::npos || group == "id" || MakeFieldName(group, "_") != group) return "";
  const auto is_member = [&](const Found& other) { return other.key.starts_with(group + "."); };
  const auto is_whole = [&](const Found& other) { return MakeFieldName(other.name, "") == group; };
  return absl::c_count_if(all, is_member) > 1 && absl::c_none_of(all, is_whole) ? group : "";
}

// Gives a target to each that the user gave none.
void ChooseTargets(std::vector<Found>& all, const ReadOptions& options) {
  const bool id_is_elsewhere = absl::c_any_of(options.targets, [](const auto& given) {
    return given.second == "id" && given.first != "id" && given.first != kContentColumn;
  });
  std::set<std::string> taken = {"id"};
  for (const Found& found : all) taken.insert(found.target);
  std::map<std::string, std::string> by_key;  // JSON may spell one key in several ways.
  for (Found& found : all) {
    if (!found.target.empty()) continue;
    const Role role = RoleOf(found.key);
    if (role != Role::kField && (role != Role::kId || !id_is_elsewhere)) {
      found.target = found.key;
      continue;
    }
    std::string& target = by_key[found.key];
    if (target.empty()) {
      const std::string group = GroupOf(found, all);
      const std::string own = MakeFieldName(found.name.substr(group.size()), "column");
      const bool is_nameless = found.name == found.key && found.key.starts_with('#');
      target = TakeName(!group.empty()                 ? absl::StrCat(group, ".", own)
                        : is_nameless && IsDigits(own) ? "column_" + own
                                                       : own,
                        taken);
    }
    found.target = target;
  }
}

// Adds a field, or a member of a group, unless the model has it.
void Declare(const std::string& path, const Found& found, v1::Model& model) {
  if (FindField(model, path)) return;
  const size_t dot = path.find('.');
  const auto is_it = [&](const v1::Field& field) { return field.name() == path.substr(0, dot); };
  const auto known = absl::c_find_if(*model.mutable_fields(), is_it);
  v1::Field* field = known == model.mutable_fields()->end() ? model.add_fields() : &*known;
  field->set_name(path.substr(0, dot));
  if (found.is_collection) field->set_shape(v1::SHAPE_COLLECTION);
  if (dot != std::string::npos) {
    field->set_shape(v1::SHAPE_GROUP);
    field = field->add_members();
    field->set_name(path.substr(dot + 1));
  }
  field->set_type(found.type);
}

}  // namespace

absl::StatusOr<Survey> SurveyFile(Input& input, const ReadOptions& given) {
  Survey survey = {.options = given};
  ReadOptions& options = survey.options;
  survey.model.set_open(true);
  for (auto& [column, target] : options.targets) target = LooseName(target);
  // A model can keep a map, but not --id.
  const std::string id_column = std::exchange(options.id_column, "id");
  if (id_column != "id") options.targets[id_column] = "id";
  ASSIGN_OR_RETURN(options.format, FormatOf(input, given));
  RETURN_IF_ERROR(input.Spool());

  const bool is_csv = options.format == Format::kCsv;
  if (!is_csv) {
    options.id_column = id_column;  // Lets a key named `id` through as a field.
    for (const auto& [key, target] : options.targets) {
      if (absl::StrContains(target, '.')) Declare(target, {}, survey.model);
    }
  }
  ASSIGN_OR_RETURN(std::vector<Found> all,
                   is_csv ? FindHeaders(input, survey) : FindKeys(input, survey));
  const auto is_field = [](const Found& found) { return RoleOf(found.key) == Role::kField; };
  if (std::cmp_greater(absl::c_count_if(all, is_field), limits::kModelFields + 1)) {
    return TooWide(input);  // One may be the id, under another name.
  }
  options.id_column = "id";
  ChooseTargets(all, options);
  for (const Found& found : all) {
    // Headers find their fields however they are spelled, and keys do not.
    if (found.target != (is_csv ? LooseName(found.name) : found.name)) {
      options.targets[found.key] = RoleOf(found.target) == Role::kIgnored ? "" : found.target;
    }
    survey.has_ids |= found.target == "id";
    if (RoleOf(found.target) != Role::kField) continue;
    if (is_csv || found.is_collection || absl::StrContains(found.target, '.')) {
      Declare(found.target, found, survey.model);
    }
    survey.fields.push_back(found.target);
    if (found.rounded > 0) survey.rounded[found.target] = found.rounded;
    if (found.ambiguous) survey.ambiguous.push_back(found.target);
  }
  if (id_column != "id" && !survey.has_ids) {
    return absl::InvalidArgumentError(
        absl::StrCat(input.name(), " has no column ", Quoted(id_column), " to take ids from"));
  }
  options.needs_ids = false;
  RETURN_IF_ERROR(input.Rewind());
  return survey;
}

}  // namespace ingot::formats
