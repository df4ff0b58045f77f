// Protobuf's own JSON, in which 64-bit integers are text and each value names its kind.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/http/message.h"
#include "google/protobuf/message.h"

namespace ingot::http {

absl::StatusOr<std::string> ProtoJson(const google::protobuf::Message& message);

absl::StatusOr<Response> MessageResponse(const google::protobuf::Message& message);

}  // namespace ingot::http
