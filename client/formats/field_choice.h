// Narrows records to the fields that a user has asked for.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/record.pb.h"

namespace ingot::formats {

// `model` with only these fields and members of groups, in this order.
absl::StatusOr<v1::Model> ChooseFields(const v1::Model& model,
                                       const std::vector<std::string>& names);

// `record` without the values that such a model lacks.
v1::Record KeepChosen(v1::Record record, const v1::Model& chosen);

}  // namespace ingot::formats
