#include <yaml-cpp/emitter.h>

#include <vector>

#include "client/formats/learned_yaml.h"
#include "client/formats/model_yaml.h"
#include "client/formats/names.h"
#include "client/formats/values.h"
#include "client/formats/yaml_emit.h"

namespace ingot::formats {
namespace {

using YAML::BeginMap;
using YAML::BeginSeq;
using YAML::Emitter;
using YAML::EndMap;
using YAML::EndSeq;
using YAML::Flow;
using yaml::WriteChoice;
using yaml::WriteFlag;
using yaml::WriteText;
using yaml::WriteTexts;

void WriteColumns(Emitter& out, const v1::Source& source) {
  std::vector<std::string> ignored;
  for (const v1::SourceColumn& column : source.columns()) {
    if (column.field().empty()) ignored.push_back(column.name());
  }
  if (std::ssize(ignored) < source.columns_size()) {
    out << "map" << BeginMap;
    for (const v1::SourceColumn& column : source.columns()) {
      WriteText(out, column.name().c_str(), column.field());
    }
    out << EndMap;
  }
  WriteTexts(out, "ignore", ignored);
}

void WriteSources(Emitter& out, const v1::Model& model) {
  std::vector<std::string> plain_names;
  for (const v1::Source& source : model.sources()) {
    if (!source.one_per_record() && source.sends() == v1::SENDS_UNSPECIFIED &&
        source.approve().empty() && source.barred().empty() && source.columns().empty()) {
      plain_names.push_back(source.name());
    }
  }
  if (std::ssize(plain_names) == model.sources_size()) {
    WriteTexts(out, "sources", plain_names);
    return;
  }
  out << "sources" << BeginMap;
  for (const v1::Source& source : model.sources()) {
    out << source.name() << Flow << BeginMap;
    WriteFlag(out, "one_per_record", source.one_per_record());
    WriteChoice(out, "sends", source.sends());
    std::vector<std::string> approve;
    for (const int kind : source.approve()) approve.push_back(EnumWord(v1::Approval{kind}));
    WriteTexts(out, "approve", approve);
    WriteTexts(out, "barred", source.barred());
    WriteColumns(out, source);
    out << EndMap;
  }
  out << EndMap;
}

bool HasOnlyType(v1::Field field) {
  field.clear_name();
  field.clear_type();
  field.clear_gained();
  field.clear_number();
  return field.ByteSizeLong() == 0;
}

void WriteFields(Emitter& out, const google::protobuf::RepeatedPtrField<v1::Field>& fields) {
  out << BeginMap;
  for (const v1::Field& field : fields) {
    out << field.name();
    if (HasOnlyType(field)) {
      out << EnumWord(field.type());
      continue;
    }
    constexpr const char* kShapeKeys[] = {"type", "group", "items"};
    out << Flow << BeginMap << kShapeKeys[field.shape()];
    if (field.members().empty()) {
      out << EnumWord(field.type());
    } else {
      WriteFields(out, field.members());
    }
    WriteTexts(out, "key", field.key());
    WriteFlag(out, "required", field.required());
    WriteFlag(out, "index", field.index());
    WriteFlag(out, "sensitive", field.sensitive());
    WriteTexts(out, "values", field.values());
    WriteTexts(out, "ignore", field.ignore());
    WriteTexts(out, "rank", field.rank());
    WriteChoice(out, "survive", field.survive());
    WriteText(out, "to", field.to());
    WriteText(out, "via", field.via());
    WriteText(out, "renamed_from", field.renamed_from());
    out << EndMap;
  }
  out << EndMap;
}

void WriteComparisons(Emitter& out, const v1::Rule& rule, bool exact) {
  std::vector<const v1::Comparison*> chosen;
  for (const v1::Comparison& comparison : rule.comparisons()) {
    if ((comparison.method() == v1::METHOD_EXACT) == exact) chosen.push_back(&comparison);
  }
  if (chosen.empty()) return;
  out << (exact ? "exact" : "similar") << Flow << BeginSeq;
  for (const v1::Comparison* comparison : chosen) {
    if (exact && comparison->other().empty()) {
      out << comparison->field();
      continue;
    }
    out << BeginMap << "field" << comparison->field();
    WriteText(out, "other", comparison->other());
    if (comparison->method() == v1::METHOD_SOUNDEX) {
      out << "soundex" << true;
    } else if (!exact) {
      out << EnumWord(comparison->method()) << ShortestText(comparison->threshold());
    }
    out << EndMap;
  }
  out << EndSeq;
}

void WriteRules(Emitter& out, const v1::Matching& match) {
  if (match.rules().empty()) return;
  out << "rules" << BeginSeq;
  for (const v1::Rule& rule : match.rules()) {
    out << BeginMap;
    WriteText(out, "name", rule.name());
    const bool exact_first =
        rule.comparisons().empty() || rule.comparisons(0).method() == v1::METHOD_EXACT;
    WriteComparisons(out, rule, exact_first);
    WriteComparisons(out, rule, !exact_first);
    WriteText(out, "then", rule.review() ? "review" : "");
    out << EndMap;
  }
  out << EndSeq;
}

void WriteMatch(Emitter& out, const v1::Matching& match) {
  if (match.ByteSizeLong() == 0) return;
  out << "match" << BeginMap;
  WriteTexts(out, "must_agree", match.must_agree());
  WriteRules(out, match);
  if (match.has_learned()) WriteLearned(out << "learned", match.learned());
  out << EndMap;
}

void WriteTags(Emitter& out, const v1::Model& model) {
  if (model.tags().empty()) return;
  out << "tags" << BeginMap;
  for (const v1::Tag& tag : model.tags()) WriteText(out, tag.name().c_str(), tag.filter());
  out << EndMap;
}

void WriteKeep(Emitter& out, const v1::Retention& keep) {
  if (keep.ByteSizeLong() == 0) return;
  out << "keep" << BeginMap;
  if (keep.history_days() != 0) out << "history_days" << keep.history_days();
  if (keep.ended_days() != 0) out << "ended_days" << keep.ended_days();
  if (keep.quarantine_days() != 0) out << "quarantine_days" << keep.quarantine_days();
  out << EndMap;
}

}  // namespace

std::string WriteModelYaml(const v1::Model& model) {
  Emitter out;
  out << BeginMap;
  WriteText(out, "domain", model.domain());
  WriteFlag(out, "open", model.open());
  WriteText(out, "region", model.region());
  WriteSources(out, model);
  WriteFields(out << "fields", model.fields());
  WriteTags(out, model);
  WriteKeep(out, model.keep());
  WriteMatch(out, model.match());
  out << EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace ingot::formats
