#include "client/formats/explanation_json.h"

#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

void WriteClaims(JsonWriter& json, const v1::FieldExplanation& explained, const v1::Field& field) {
  json.Open('{').Key("field").Text(explained.field());
  WriteIfSet(json, "key", explained.key());
  json.Key("claims").Open('[');
  for (const v1::Claim& claim : explained.claims()) {
    json.Open('{').Key("entity").Text(claim.entity());
    WriteValue(json.Key("value"), claim.value(), field);
    json.Key("time").Text(TimeText(claim.time())).Key("verdict").Text(EnumName(claim.verdict()));
    WriteIfSet(json, "lost_to", claim.lost_to());
    json.Close('}');
  }
  json.Close(']').Close('}');
}

void WriteScore(JsonWriter& json, const v1::Score& score) {
  json.Open('{').Key("total").Real(score.total());
  json.Key("link").Real(score.link()).Key("review").Real(score.review());
  json.Key("prior").Real(score.prior()).Key("same_source").Real(score.same_source());
  json.Key("lookalikes").Real(score.lookalikes()).Key("shares").Open('[');
  for (const v1::Share& share : score.shares()) {
    json.Open('{').Key("fields").Texts(share.fields());
    json.Key("level").Text(share.level()).Key("bits").Real(share.bits());
    json.Key("values").Texts(share.values()).Key("other_values").Texts(share.other_values());
    json.Close('}');
  }
  json.Close(']').Close('}');
}

void WriteLink(JsonWriter& json, const v1::LinkExplanation& link) {
  json.Open('{').Key("entity").Text(link.entity()).Key("steps").Open('[');
  for (const v1::LinkStep& step : link.steps()) {
    json.Open('{').Key("kind").Text(EnumName(step.kind())).Key("time").Text(TimeText(step.time()));
    WriteIfSet(json, "rule", step.rule());
    WriteIfSet(json, "other", step.other());
    WriteIfSet(json, "actor", step.actor());
    WriteIfSet(json, "reason", step.reason());
    if (step.has_score()) json.Key("score").Real(step.score());
    json.Close('}');
  }
  json.Close(']');
  if (link.has_score()) WriteScore(json.Key("score"), link.score());
  json.Close('}');
}

void WriteTrial(JsonWriter& json, const v1::ComparisonTrial& trial) {
  const v1::Comparison& comparison = trial.comparison();
  json.Open('{').Key("field").Text(comparison.field());
  WriteIfSet(json, "other_field", comparison.other());
  json.Key("method").Text(EnumName(comparison.method()));
  json.Key("value").TextOrNull(trial.value()).Key("other_value").TextOrNull(trial.other_value());
  json.Key("score").Real(trial.score());
  if (comparison.threshold() > 0) json.Key("threshold").Real(comparison.threshold());
  json.Key("holds").Boolean(trial.holds()).Close('}');
}

}  // namespace

void WriteExplanation(JsonWriter& json, const v1::ExplainResponse& explanation,
                      const v1::Model& model) {
  WriteRecord(json.Key("record"), explanation.record(), model);
  json.Key("fields").Open('[');
  for (const v1::FieldExplanation& explained : explanation.fields()) {
    WriteClaims(json, explained, FieldNamed(model.fields(), explained.field()));
  }
  json.Close(']').Key("links").Open('[');
  for (const v1::LinkExplanation& link : explanation.links()) WriteLink(json, link);
  json.Close(']').Key("truncated").Boolean(explanation.truncated());
}

void WriteComparison(JsonWriter& json, const v1::Candidate& candidate) {
  json.Key("matches").Boolean(candidate.matches()).Key("obstacles").Texts(candidate.obstacles());
  json.Key("rules").Open('[');
  for (const v1::RuleTrial& rule : candidate.rules()) {
    json.Open('{').Key("rule").Text(rule.rule());
    json.Key("holds").Boolean(rule.holds()).Key("review").Boolean(rule.review());
    json.Key("entity").TextOrNull(rule.entity()).Key("other_entity").Text(rule.other_entity());
    json.Key("comparisons").Open('[');
    for (const v1::ComparisonTrial& trial : rule.comparisons()) WriteTrial(json, trial);
    json.Close(']').Close('}');
  }
  json.Close(']');
  if (candidate.has_score()) WriteScore(json.Key("score"), candidate.score());
}

void WriteProblem(JsonWriter& json, const v1::Problem& problem) {
  json.Key("cause").Text(EnumName(problem.cause())).Key("message").Text(problem.message());
  WriteIfSet(json, "field", problem.field());
  WriteIfSet(json, "value", problem.value());
  if (!problem.candidates().empty()) json.Key("candidates").Texts(problem.candidates());
}

void WriteQuarantined(JsonWriter& json, const v1::QuarantineEntry& entry, const v1::Model& model) {
  const v1::Entity& entity = entry.entity();
  json.Key("entry").Number(entry.number());
  WriteProblem(json, entry.problem());
  json.Key("time").Text(TimeText(entry.arrival_time()));
  json.Key("mode").Text(EnumName(std::max(entry.mode(), v1::WRITE_MODE_MERGE)));
  WriteIfSet(json, "origin", entry.origin());
  if (entity.line() != 0) json.Key("line").Number(entity.line());
  WriteIfSet(json, "unreadable", entity.unreadable().text());
  WriteEntity(json.Key("entity"), entity, model);
}

}  // namespace ingot::formats
