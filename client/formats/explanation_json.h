// Explanations, comparisons and problems as JSON. Each adds members to an open object.
#pragma once

#include "client/formats/json_writer.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/explanation.pb.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/queue_service.pb.h"
#include "ingot/v1/steward_service.pb.h"

namespace ingot::formats {

// `record`, `fields`, `links` and `truncated`.
void WriteExplanation(JsonWriter& json, const v1::ExplainResponse& explanation,
                      const v1::Model& model);

// `matches`, `obstacles` and `rules`, and `score` under learned matching.
void WriteComparison(JsonWriter& json, const v1::Candidate& candidate);

// `cause` and `message`, and `field`, `value` and `candidates` where they apply.
void WriteProblem(JsonWriter& json, const v1::Problem& problem);

// Those, with the `entry`, how and when it came, and its `entity`.
void WriteQuarantined(JsonWriter& json, const v1::QuarantineEntry& entry, const v1::Model& model);

}  // namespace ingot::formats
