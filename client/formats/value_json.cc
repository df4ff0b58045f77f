#include "client/formats/value_json.h"

#include "client/formats/names.h"

namespace ingot::formats {
namespace {

// Only a write has an op.
void WriteCollection(JsonWriter& json, absl::string_view encoded, const v1::Field& field) {
  const WireMessage collection(encoded);
  const auto op = static_cast<v1::CollectionOp>(collection.Number(v1::Collection::kOpFieldNumber));
  const bool wrapped = op != v1::COLLECTION_OP_UNSPECIFIED;
  if (wrapped) json.Open('{').Key("op").Text(EnumName(op)).Key("items");
  json.Open('[');
  collection.ForEach(v1::Collection::kItemsFieldNumber,
                     [&](absl::string_view item) { WriteEncodedItem(json, item, field); });
  json.Close(']');
  if (wrapped) json.Close('}');
}

}  // namespace

void WriteEncodedValue(JsonWriter& json, absl::string_view value, const v1::Field& field) {
  const auto [kind, number, bytes] = WireMessage(value).Only();
  switch (kind) {
    case v1::Value::kText:
      json.Text(bytes);
      break;
    case v1::Value::kDecimal:
    case v1::Value::kDate:
      json.TextOrNull(bytes);
      break;
    case v1::Value::kInteger:
      json.Number(number);
      break;
    case v1::Value::kBoolean:
      json.Boolean(number != 0);
      break;
    case v1::Value::kTimestamp:
      WriteTime(json, bytes);
      break;
    case v1::Value::kGroup:
      WriteMembers(json.Open('{'), WireMessage(bytes), v1::Group::kFieldsFieldNumber,
                   field.members());
      json.Close('}');
      break;
    case v1::Value::kCollection:
      WriteCollection(json, bytes, field);
      break;
    case v1::Value::kMasked:
      json.Open('{').Key(kMaskedKey).Boolean(true).Close('}');
      break;
    default:
      json.Null();
  }
}

void WriteEncodedItem(JsonWriter& json, absl::string_view item, const v1::Field& field) {
  const WireMessage parts(item);
  const auto op = static_cast<v1::CollectionOp>(parts.Number(v1::Item::kOpFieldNumber));
  const bool has_op = op != v1::COLLECTION_OP_UNSPECIFIED;
  const bool is_plain = parts.Has(v1::Item::kValueFieldNumber);
  const absl::string_view value = parts.Bytes(v1::Item::kValueFieldNumber);
  if (!has_op && (is_plain || !parts.Has(v1::Item::kFieldsFieldNumber))) {
    return WriteEncodedValue(json, value, field);
  }
  json.Open('{');
  if (has_op) json.Key("_op").Text(EnumName(op));
  if (is_plain) WriteEncodedValue(json.Key("_value"), value, field);
  WriteMembers(json, parts, v1::Item::kFieldsFieldNumber, field.members());
  json.Close('}');
}

void WriteMembers(JsonWriter& json, const WireMessage& message, int tag, const FieldList& fields) {
  ForEachValue(WireMap(message, tag), fields,
               [&](absl::string_view name, absl::string_view value, const v1::Field& field) {
                 WriteEncodedValue(json.Key(name), value, field);
               });
}

void WriteTexts(JsonWriter& json, const WireMessage& message, int tag) {
  json.Open('[');
  message.ForEach(tag, [&](absl::string_view text) { json.Text(text); });
  json.Close(']');
}

void WriteTime(JsonWriter& json, absl::string_view timestamp) {
  using google::protobuf::Timestamp;
  const WireMessage parts(timestamp);
  Timestamp time;
  time.set_seconds(parts.Number(Timestamp::kSecondsFieldNumber));
  time.set_nanos(static_cast<int32_t>(parts.Number(Timestamp::kNanosFieldNumber)));
  json.Text(TimeText(time));
}

}  // namespace ingot::formats
