// Values as JSON, from their wire form: see wire.h. `field` and `fields` give the order of members.
#pragma once

#include "absl/strings/string_view.h"
#include "client/formats/json_writer.h"
#include "client/formats/values.h"
#include "client/formats/wire.h"

namespace ingot::formats {

// The one key of the object that stands for a masked value. No field's name starts with `_`.
inline constexpr char kMaskedKey[] = "_masked";

void WriteEncodedValue(JsonWriter& json, absl::string_view value, const v1::Field& field);
void WriteEncodedItem(JsonWriter& json, absl::string_view item, const v1::Field& field);

// Adds to an open object the map of values that is the field `tag` of `message`.
void WriteMembers(JsonWriter& json, const WireMessage& message, int tag, const FieldList& fields);

// A repeated string, as an array.
void WriteTexts(JsonWriter& json, const WireMessage& message, int tag);

// A Timestamp, as text.
void WriteTime(JsonWriter& json, absl::string_view timestamp);

}  // namespace ingot::formats
