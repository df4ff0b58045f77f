#include "client/formats/event_json.h"

#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "client/formats/values.h"

namespace ingot::formats {

void WriteEvent(JsonWriter& json, const v1::Event& event, const v1::Model& model) {
  json.Open('{').Key("sequence").Number(event.sequence());
  json.Key("kind").Text(EnumName(event.kind()));
  json.Key("record").Text(event.record());
  json.Key("version").Number(event.version());
  json.Key("presence").Text(EnumName(event.presence()));
  if (!event.source_ids().empty()) json.Key("source_ids").Texts(event.source_ids());
  json.Key("time").Text(TimeText(event.commit_time()));
  json.Key("by").Text(event.by());
  json.Key("action").Text(event.action());
  WriteIfSet(json, "reason", event.reason());
  WriteIfSet(json, "other_record", event.other_record());
  json.Key("model_version").Number(event.model_version());
  json.Key("linked").Texts(event.linked());
  json.Key("unlinked").Texts(event.unlinked());
  json.Key("fields").Open('{');
  ForEachValue(event.fields(), model.fields(),
               [&](const std::string& name, const v1::Value& value, const v1::Field& field) {
                 WriteValue(json.Key(name), value, field);
               });
  json.Close('}');
  if (event.has_full()) WriteRecord(json.Key("full"), event.full(), model);
  json.Close('}');
}

void AppendEventsJson(std::string& out, const google::protobuf::RepeatedPtrField<v1::Event>& events,
                      const v1::Model& model) {
  for (const v1::Event& event : events) {
    JsonWriter json(out);
    WriteEvent(json, event, model);
    out += '\n';
  }
}

}  // namespace ingot::formats
