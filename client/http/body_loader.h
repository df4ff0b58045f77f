// Takes in a request's body of many entities, with the readers that files use.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/formats/read_options.h"
#include "client/http/call.h"
#include "ingot/v1/entity.pb.h"

namespace ingot::http {

using OnResult = absl::FunctionRef<void(const v1::Entity&, const v1::EntityResult&)>;

// Reads the whole body before it writes any of it, then reports each entity in order once it is
// on disk. A large body takes several commits, so an error says how many entities went in.
absl::Status LoadBody(const Call& call, formats::Format format, OnResult on_result);

}  // namespace ingot::http
