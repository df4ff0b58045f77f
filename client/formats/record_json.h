// Records, their changes and the results of writes, as JSON. Each Append adds one line.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "client/formats/json_writer.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/record.pb.h"

namespace ingot::formats {

// `field` gives the order of members.
void WriteValue(JsonWriter& json, const v1::Value& value, const v1::Field& field);

// The flat forms, as objects. An entity's is the one that a load reads.
void WriteRecord(JsonWriter& json, const v1::Record& record, const v1::Model& model);
void WriteEncodedRecord(JsonWriter& json, absl::string_view encoded, const v1::Model& model);
void WriteEntity(JsonWriter& json, const v1::Entity& entity, const v1::Model& model);

// Adds a member to an open object, unless its text is empty.
void WriteIfSet(JsonWriter& json, absl::string_view key, absl::string_view text);

// Adds to an open object the links, fields and items that changed.
void WriteDifference(JsonWriter& json, const v1::Change& change, const v1::Model& model);

// Those, after its version and who made it.
void WriteChange(JsonWriter& json, const v1::Change& change, const v1::Model& model);

void AppendRecordJson(std::string& out, const v1::Record& record, const v1::Model& model);

void AppendChangeJson(std::string& out, absl::string_view record, const v1::Change& change,
                      const v1::Model& model);

void AppendResultJson(std::string& out, absl::string_view source, absl::string_view id,
                      const v1::EntityResult& result);

}  // namespace ingot::formats
