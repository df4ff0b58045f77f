#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"
#include "client/formats/input.h"
#include "client/formats/learned_yaml.h"
#include "client/formats/model_yaml.h"
#include "client/formats/yaml_bounds.h"
#include "client/formats/yaml_settings.h"

namespace ingot::formats {
namespace {

using yaml::Reader;
using yaml::Setting;
using yaml::TextInto;
using yaml::TextsInto;
using FieldList = google::protobuf::RepeatedPtrField<v1::Field>;

void ReadSource(const Setting& settings, v1::Source& source) {
  source.set_name(settings.name());
  const auto read_approve = [&](const Setting& list) {
    for (const Setting& element : yaml::Elements(list)) {
      source.add_approve(yaml::Choice<v1::Approval>(element, "kind of write"));
    }
  };
  const auto add_column = [&](const std::string& name, const std::string& field) {
    v1::SourceColumn& column = *source.add_columns();
    column.set_name(name);
    column.set_field(field);
  };
  const auto read_map = [&](const Setting& map) {
    for (const Setting& entry : yaml::Entries(map)) add_column(entry.name(), yaml::Text(entry));
  };
  const auto read_ignore = [&](const Setting& list) {
    for (const Setting& element : yaml::Elements(list)) add_column(yaml::Text(element), "");
  };
  yaml::ReadSettings(
      settings,
      {{"one_per_record", [&](auto& s) { source.set_one_per_record(yaml::Boolean(s)); }},
       {"sends", [&](auto& s) { source.set_sends(yaml::Choice<v1::Sends>(s, "value of sends")); }},
       {"approve", read_approve},
       {"barred", TextsInto(source.mutable_barred())},
       {"map", read_map},
       {"ignore", read_ignore}});
}

void ReadSources(const Setting& sources, v1::Model& model) {
  if (sources.value.IsMap()) {
    for (const Setting& source : yaml::Entries(sources)) ReadSource(source, *model.add_sources());
    return;
  }
  for (const Setting& name : yaml::Elements(sources))
    model.add_sources()->set_name(yaml::Text(name));
}

void ReadFields(const Setting& map, bool are_members, FieldList& fields);

void ReadField(const Setting& settings, bool is_member, v1::Field& field) {
  field.set_name(settings.name());
  const auto read_type = [&](const Setting& type) {
    field.set_type(yaml::Choice<v1::FieldType>(type, "type"));
  };
  if (settings.value.IsNull()) {
    yaml::Fail(settings.key, absl::StrCat(Quoted(field.name()), " needs a type, such as text"));
  }
  if (!settings.value.IsMap()) {
    read_type(settings);
    return;
  }
  bool has_shape = false;
  const auto shape = [&](v1::Shape chosen) -> Reader {
    return [&, chosen](const Setting& setting) {
      if (std::exchange(has_shape, true)) {
        yaml::Fail(setting.key, "a field has only one of type, group and items");
      }
      if (is_member && chosen != v1::SHAPE_UNSPECIFIED) {
        yaml::Fail(setting.key, "a member holds a single value, so it has no group or items");
      }
      field.set_shape(chosen);
      if (chosen == v1::SHAPE_GROUP || (chosen == v1::SHAPE_COLLECTION && setting.value.IsMap())) {
        ReadFields(setting, true, *field.mutable_members());
      } else {
        read_type(setting);
      }
    };
  };
  yaml::ReadSettings(
      settings,
      {{"type", shape(v1::SHAPE_UNSPECIFIED)},
       {"group", shape(v1::SHAPE_GROUP)},
       {"items", shape(v1::SHAPE_COLLECTION)},
       {"key", TextsInto(field.mutable_key())},
       {"required", [&](auto& s) { field.set_required(yaml::Boolean(s)); }},
       {"index", [&](auto& s) { field.set_index(yaml::Boolean(s)); }},
       {"sensitive", [&](auto& s) { field.set_sensitive(yaml::Boolean(s)); }},
       {"values", TextsInto(field.mutable_values())},
       {"ignore", TextsInto(field.mutable_ignore())},
       {"rank", TextsInto(field.mutable_rank())},
       {"survive",
        [&](auto& s) { field.set_survive(yaml::Choice<v1::Survive>(s, "way to survive")); }},
       {"to", TextInto(field.mutable_to())},
       {"via", TextInto(field.mutable_via())},
       {"renamed_from", TextInto(field.mutable_renamed_from())}});
}

void ReadFields(const Setting& map, bool are_members, FieldList& fields) {
  for (const Setting& field : yaml::Entries(map)) ReadField(field, are_members, *fields.Add());
}

yaml::Readers ComparedFields(v1::Comparison& comparison) {
  return {{"field", TextInto(comparison.mutable_field())},
          {"other", TextInto(comparison.mutable_other())}};
}

void ReadExact(const Setting& settings, v1::Comparison& comparison) {
  comparison.set_method(v1::METHOD_EXACT);
  if (settings.value.IsMap()) {
    yaml::ReadSettings(settings, ComparedFields(comparison));
  } else {
    comparison.set_field(yaml::Text(settings));
  }
}

void ReadSimilar(const Setting& settings, v1::Comparison& comparison) {
  constexpr char kOneMethod[] =
      "give one of jaro_winkler, levenshtein, bigram or trigram with a threshold, or soundex: true";
  yaml::Readers readers = ComparedFields(comparison);
  for (const std::string& word : EnumWords<v1::Method>()) {
    const v1::Method method = *ParseEnum<v1::Method>(word);
    if (method == v1::METHOD_EXACT) continue;
    readers.emplace_back(word, [&, method](const Setting& setting) {
      if (method == v1::METHOD_SOUNDEX && !yaml::Boolean(setting)) return;
      if (comparison.method() != v1::METHOD_UNSPECIFIED) yaml::Fail(setting.key, kOneMethod);
      comparison.set_method(method);
      if (method != v1::METHOD_SOUNDEX) comparison.set_threshold(yaml::Number(setting));
    });
  }
  yaml::ReadSettings(settings, readers);
  if (comparison.method() == v1::METHOD_UNSPECIFIED) yaml::Fail(settings.key, kOneMethod);
}

void ReadRule(const Setting& settings, v1::Rule& rule) {
  const auto comparisons = [&](void (*read)(const Setting&, v1::Comparison&)) -> Reader {
    return [&rule, read](const Setting& list) {
      for (const Setting& element : yaml::Elements(list)) read(element, *rule.add_comparisons());
    };
  };
  const auto read_then = [&](const Setting& setting) {
    const std::string word = yaml::Text(setting);
    rule.set_review(word == "review");
    if (word != "review" && word != "link") {
      yaml::FailUnknown(setting.key, "value of then", word, {"link", "review"});
    }
  };
  yaml::ReadSettings(settings, {{"name", TextInto(rule.mutable_name())},
                                {"exact", comparisons(ReadExact)},
                                {"similar", comparisons(ReadSimilar)},
                                {"then", read_then}});
}

void ReadMatch(const Setting& settings, v1::Matching& match) {
  const auto read_rules = [&](const Setting& list) {
    for (const Setting& rule : yaml::Elements(list)) ReadRule(rule, *match.add_rules());
  };
  yaml::ReadSettings(settings,
                     {{"must_agree", TextsInto(match.mutable_must_agree())},
                      {"rules", read_rules},
                      {"learned", [&](auto& s) { ReadLearned(s, *match.mutable_learned()); }}});
}

void ReadTags(const Setting& map, v1::Model& model) {
  for (const Setting& entry : yaml::Entries(map)) {
    v1::Tag& tag = *model.add_tags();
    tag.set_name(entry.name());
    tag.set_filter(yaml::Text(entry));
  }
}

void ReadKeep(const Setting& map, v1::Retention& keep) {
  const auto days = [](const Setting& setting) {
    int32_t count = 0;
    if (absl::SimpleAtoi(yaml::Text(setting), &count) && count > 0) return count;
    yaml::Fail(setting.key, setting.name() +
                                " takes a whole number of days, from 1; to keep for "
                                "ever, leave it out");
  };
  yaml::ReadSettings(map,
                     {{"history_days", [&](auto& s) { keep.set_history_days(days(s)); }},
                      {"ended_days", [&](auto& s) { keep.set_ended_days(days(s)); }},
                      {"quarantine_days", [&](auto& s) { keep.set_quarantine_days(days(s)); }}});
}

v1::Model ReadModel(const YAML::Node& document) {
  v1::Model model;
  yaml::ReadSettings({document, document},
                     {{"domain", TextInto(model.mutable_domain())},
                      {"open", [&](auto& s) { model.set_open(yaml::Boolean(s)); }},
                      {"region", TextInto(model.mutable_region())},
                      {"sources", [&](auto& s) { ReadSources(s, model); }},
                      {"fields", [&](auto& s) { ReadFields(s, false, *model.mutable_fields()); }},
                      {"tags", [&](auto& s) { ReadTags(s, model); }},
                      {"keep", [&](auto& s) { ReadKeep(s, *model.mutable_keep()); }},
                      {"match", [&](auto& s) { ReadMatch(s, *model.mutable_match()); }}});
  return model;
}

}  // namespace

absl::StatusOr<v1::Model> ReadModelYaml(const std::string& text, absl::string_view file) {
  if (!IsUtf8(text)) {
    return absl::InvalidArgumentError(absl::StrCat(file, " is not UTF-8; save it as UTF-8"));
  }
  try {
    yaml::CheckBounds(text);
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.empty()) return absl::InvalidArgumentError(absl::StrCat(file, " is empty"));
    for (size_t i = 1; i < documents.size(); ++i) {
      if (!documents[i].IsNull()) yaml::Fail(documents[i], "a file holds only one model");
    }
    return ReadModel(documents.front());
  } catch (const YAML::Exception& error) {
    return ErrorAt(file, std::max(error.mark.line, 0) + 1, error.msg);
  }
}

}  // namespace ingot::formats
