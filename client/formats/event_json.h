// Events of the change feed, as JSON.
#pragma once

#include <string>

#include "client/formats/json_writer.h"
#include "ingot/v1/feed_service.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

// One object. `model` gives the order of fields.
void WriteEvent(JsonWriter& json, const v1::Event& event, const v1::Model& model);
void WriteEncodedEvent(JsonWriter& json, absl::string_view encoded, const v1::Model& model);

// A line for each.
void AppendEventsJson(std::string& out, const google::protobuf::RepeatedPtrField<v1::Event>& events,
                      const v1::Model& model);

}  // namespace ingot::formats
