#include "client/http/proto_json.h"

#include "base/status_macros.h"
#include "google/protobuf/util/json_util.h"

namespace ingot::http {

absl::StatusOr<std::string> ProtoJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  const auto printed = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!printed.ok()) return absl::InternalError(printed.ToString());
  return json;
}

absl::StatusOr<Response> MessageResponse(const google::protobuf::Message& message) {
  ASSIGN_OR_RETURN(const std::string json, ProtoJson(message));
  return Response{.body = json + '\n'};
}

}  // namespace ingot::http
