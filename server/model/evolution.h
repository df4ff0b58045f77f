// From one model of a domain to the next.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/value.pb.h"
#include "server/model/schema.h"

namespace ingot {

// `wanted` as the version after `current`, which is empty for a new domain. A field keeps its
// number by its name or its `renamed_from`, and a new one takes `next_number`. The fields that
// an open model has gained are kept even if `wanted` leaves them out.
absl::StatusOr<v1::Model> Evolve(const v1::Model& current, v1::Model wanted,
                                 FieldNumber& next_number);

// The next version of an open model, with a text field for each of `names`.
v1::Model Widen(v1::Model model, const std::vector<std::string>& names, FieldNumber& next_number);

// Gives the fields and members of an entity that was sent under `from` their names in `to`.
void FollowRenames(const Schema& from, const Schema& to,
                   google::protobuf::Map<std::string, v1::Value>& values);

}  // namespace ingot
