// Between the v1::Learned that people read and edit, and the Model that scores.
#pragma once

#include "absl/status/statusor.h"
#include "ingot/v1/learned.pb.h"
#include "server/learn/model.h"

namespace ingot::learn {

// Says what is wrong with a bad message, as INVALID_ARGUMENT. Whether a domain has the fields is
// for the caller to check: they are the result's extractor.fields().
absl::StatusOr<Model> Compile(const v1::Learned& learned);

// Rounds to a tenth of a bit.
v1::Learned ToMessage(const Model& model);

}  // namespace ingot::learn
