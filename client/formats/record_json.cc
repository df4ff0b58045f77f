#include "client/formats/record_json.h"

#include <map>
#include <vector>

#include "client/formats/names.h"
#include "client/formats/value_json.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

void WriteItem(JsonWriter& json, const v1::Item& item, const v1::Field& field) {
  WriteEncodedItem(json, item.SerializeAsString(), field);
}

void WriteEnded(JsonWriter& json, const v1::Record& record, const v1::Model& model) {
  std::map<std::string, std::vector<const v1::EndedItem*>> by_field;
  for (const v1::EndedItem& ended : record.ended()) by_field[ended.field()].push_back(&ended);
  json.Open('{');
  for (const auto& [name, items] : by_field) {
    json.Key(name).Open('[');
    for (const v1::EndedItem* ended : items) {
      WriteItem(json.Open('{').Key("item"), ended->item(), FieldNamed(model.fields(), name));
      json.Key("from").Text(TimeText(ended->start_time()));
      json.Key("to").Text(TimeText(ended->end_time()));
      json.Key("by").Text(ended->by()).Close('}');
    }
    json.Close(']');
  }
  json.Close('}');
}

void WriteBegan(JsonWriter& json, const v1::Record& record, const v1::Model& model) {
  json.Open('{');
  ForEachValue(record.fields(), model.fields(), [&](const std::string& name, const auto&...) {
    const auto starts = record.began().find(name);
    if (starts == record.began().end()) return;
    json.Key(name).Open('[');
    for (const auto& time : starts->second.start_times()) json.Text(TimeText(time));
    json.Close(']');
  });
  json.Close('}');
}

}  // namespace

void WriteIfSet(JsonWriter& json, absl::string_view key, absl::string_view text) {
  if (!text.empty()) json.Key(key).Text(text);
}

void WriteValue(JsonWriter& json, const v1::Value& value, const v1::Field& field) {
  WriteEncodedValue(json, value.SerializeAsString(), field);
}

void WriteRecord(JsonWriter& json, const v1::Record& record, const v1::Model& model) {
  WriteEncodedRecord(json, record.SerializeAsString(), model);
}

void WriteEncodedRecord(JsonWriter& json, absl::string_view encoded, const v1::Model& model) {
  using v1::Record;
  const WireMessage record(encoded);
  json.Open('{').Key("id").Text(record.Bytes(Record::kIdFieldNumber));
  json.Key("_version").Number(record.Number(Record::kVersionFieldNumber));
  json.Key("_state").Text(
      EnumName(static_cast<v1::RecordState>(record.Number(Record::kStateFieldNumber))));
  WriteTexts(json.Key("_links"), record, Record::kLinksFieldNumber);
  if (record.Has(Record::kTagsFieldNumber)) {
    WriteTexts(json.Key("_tags"), record, Record::kTagsFieldNumber);
  }
  WriteMembers(json, record, Record::kFieldsFieldNumber, model.fields());
  if (record.Has(Record::kBeganFieldNumber) || record.Has(Record::kEndedFieldNumber)) {
    Record parsed;
    parsed.ParseFromArray(encoded.data(), static_cast<int>(encoded.size()));
    if (!parsed.began().empty()) WriteBegan(json.Key("_began"), parsed, model);
    if (!parsed.ended().empty()) WriteEnded(json.Key("_ended"), parsed, model);
  }
  json.Close('}');
}

void WriteEntity(JsonWriter& json, const v1::Entity& entity, const v1::Model& model) {
  json.Open('{').Key("id").TextOrNull(entity.id()).Key("_source").TextOrNull(entity.source());
  if (entity.op() != v1::ENTITY_OP_UNSPECIFIED) json.Key("_op").Text(EnumName(entity.op()));
  WriteIfSet(json, "_time", ScalarText(entity.time()));
  WriteIfSet(json, "_record", entity.record());
  WriteMembers(json, WireMessage(entity.SerializeAsString()), v1::Entity::kFieldsFieldNumber,
               model.fields());
  json.Close('}');
}

void WriteDifference(JsonWriter& json, const v1::Change& change, const v1::Model& model) {
  json.Key("linked").Texts(change.linked());
  json.Key("unlinked").Texts(change.unlinked());
  json.Key("fields").Open('[');
  for (const v1::FieldChange& changed : change.fields()) {
    const v1::Field& field = FieldNamed(model.fields(), changed.field());
    json.Open('{').Key("field").Text(changed.field());
    WriteValue(json.Key("before"), changed.before(), field);
    WriteValue(json.Key("after"), changed.after(), field);
    json.Close('}');
  }
  json.Close(']').Key("items").Open('[');
  for (const v1::ItemChange& changed : change.items()) {
    const v1::Field& field = FieldNamed(model.fields(), changed.field());
    json.Open('{').Key("field").Text(changed.field());
    WriteItem(json.Key("before"), changed.before(), field);
    WriteItem(json.Key("after"), changed.after(), field);
    json.Close('}');
  }
  json.Close(']').Key("reordered").Texts(change.reordered());
}

void AppendRecordJson(std::string& out, const v1::Record& record, const v1::Model& model) {
  JsonWriter json(out);
  WriteRecord(json, record, model);
  out += '\n';
}

void WriteChange(JsonWriter& json, const v1::Change& change, const v1::Model& model) {
  json.Key("version").Number(change.version());
  json.Key("sequence").Number(change.sequence());
  json.Key("time").Text(TimeText(change.commit_time()));
  json.Key("kind").Text(EnumName(change.kind()));
  json.Key("by").Text(change.by());
  WriteIfSet(json, "caller", change.caller());
  json.Key("action").Text(change.action());
  WriteIfSet(json, "reason", change.reason());
  WriteIfSet(json, "other_record", change.other_record());
  WriteDifference(json, change, model);
}

void AppendChangeJson(std::string& out, absl::string_view record, const v1::Change& change,
                      const v1::Model& model) {
  JsonWriter json(out);
  WriteChange(json.Open('{').Key("record").Text(record), change, model);
  json.EndLine();
}

void AppendResultJson(std::string& out, absl::string_view source, absl::string_view id,
                      const v1::EntityResult& result) {
  JsonWriter json(out);
  json.Open('{').Key("source").TextOrNull(source).Key("id").TextOrNull(id);
  json.Key("outcome").Text(EnumName(result.outcome()));
  json.Key("record").TextOrNull(result.record());
  json.Key("cause").TextOrNull(result.has_problem() ? EnumName(result.problem().cause()) : "");
  if (result.version() != 0) json.Key("version").Number(result.version());
  if (result.quarantine_entry() != 0) json.Key("entry").Number(result.quarantine_entry());
  WriteIfSet(json, "message", result.problem().message());
  WriteIfSet(json, "notice", result.notice());
  json.EndLine();
}

}  // namespace ingot::formats
