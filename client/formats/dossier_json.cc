#include "client/formats/dossier_json.h"

#include "client/formats/explanation_json.h"
#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

void WriteHeldEntity(JsonWriter& json, const v1::HeldEntity& entity, const v1::Model& model) {
  json.Key("entity").Text(entity.name()).Key("deleted").Boolean(entity.deleted());
  if (entity.has_write_time()) json.Key("time").Text(TimeText(entity.write_time()));
  json.Key("former_names").Texts(entity.former_names()).Key("reasons").Texts(entity.reasons());
  json.Key("fields").Open('{');
  ForEachValue(entity.fields(), model.fields(),
               [&](const std::string& name, const v1::Value& value, const v1::Field& field) {
                 WriteValue(json.Key(name), value, field);
               });
  json.Close('}');
}

void WriteOpenReview(JsonWriter& json, const v1::Review& review) {
  json.Key("review").Number(review.number()).Key("kind").Text(EnumName(review.kind()));
  json.Key("detail").Text(review.detail()).Key("time").Text(TimeText(review.create_time()));
  json.Key("records").Open('[').Text(review.record().id());
  if (review.has_other()) json.Text(review.other().id());
  json.Close(']');
}

}  // namespace

void AppendDossierJson(std::string& out, const v1::DossierPart& part, const v1::Model& model) {
  const auto* kind = v1::DossierPart::descriptor()->FindFieldByNumber(part.part_case());
  if (kind == nullptr) return;
  JsonWriter json(out);
  json.Open('{').Key("part").Text(kind->name()).Key("record").TextOrNull(part.record_id());
  if (part.has_record()) WriteRecord(json.Key("full"), part.record(), model);
  if (part.has_entity()) WriteHeldEntity(json, part.entity(), model);
  if (part.has_change()) WriteChange(json, part.change(), model);
  if (part.has_trace()) WriteChange(json, part.trace(), model);
  if (part.has_quarantine_entry()) WriteQuarantined(json, part.quarantine_entry(), model);
  if (part.has_review()) WriteOpenReview(json, part.review());
  if (part.has_dead_letter()) {
    const v1::DeadLetter& letter = part.dead_letter();
    json.Key("sequence").Number(letter.sequence()).Key("reason").Text(letter.reason());
    json.Key("time").Text(TimeText(letter.create_time()));
  }
  if (part.has_referrer()) {
    json.Key("domain").Text(part.referrer().domain());
    json.Key("referrer").Text(part.referrer().record());
  }
  json.EndLine();
}

}  // namespace ingot::formats
