#include "client/formats/event_json.h"

#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "client/formats/value_json.h"

namespace ingot::formats {

void WriteEvent(JsonWriter& json, const v1::Event& event, const v1::Model& model) {
  WriteEncodedEvent(json, event.SerializeAsString(), model);
}

void WriteEncodedEvent(JsonWriter& json, absl::string_view encoded, const v1::Model& model) {
  using v1::Event;
  const WireMessage event(encoded);
  const auto texts_if_any = [&](absl::string_view key, int tag) {
    if (event.Has(tag)) WriteTexts(json.Key(key), event, tag);
  };
  json.Open('{').Key("sequence").Number(event.Number(Event::kSequenceFieldNumber));
  json.Key("kind").Text(
      EnumName(static_cast<v1::ChangeKind>(event.Number(Event::kKindFieldNumber))));
  json.Key("record").Text(event.Bytes(Event::kRecordFieldNumber));
  json.Key("version").Number(event.Number(Event::kVersionFieldNumber));
  json.Key("presence")
      .Text(EnumName(static_cast<v1::Presence>(event.Number(Event::kPresenceFieldNumber))));
  texts_if_any("source_ids", Event::kSourceIdsFieldNumber);
  texts_if_any("unknown_targets", Event::kUnknownTargetsFieldNumber);
  WriteTime(json.Key("time"), event.Bytes(Event::kCommitTimeFieldNumber));
  json.Key("by").Text(event.Bytes(Event::kByFieldNumber));
  WriteIfSet(json, "caller", event.Bytes(Event::kCallerFieldNumber));
  json.Key("action").Text(event.Bytes(Event::kActionFieldNumber));
  WriteIfSet(json, "reason", event.Bytes(Event::kReasonFieldNumber));
  WriteIfSet(json, "other_record", event.Bytes(Event::kOtherRecordFieldNumber));
  json.Key("model_version").Number(event.Number(Event::kModelVersionFieldNumber));
  WriteTexts(json.Key("linked"), event, Event::kLinkedFieldNumber);
  WriteTexts(json.Key("unlinked"), event, Event::kUnlinkedFieldNumber);
  WriteMembers(json.Key("fields").Open('{'), event, Event::kFieldsFieldNumber, model.fields());
  json.Close('}');
  if (event.Has(Event::kFullFieldNumber)) {
    WriteEncodedRecord(json.Key("full"), event.Bytes(Event::kFullFieldNumber), model);
  }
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
