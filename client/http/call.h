// All that a route's handler works with: the request, its parameters and the hub.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "client/connection/connection.h"
#include "client/http/message.h"
#include "client/http/target.h"
#include "ingot/v1/model.pb.h"

namespace ingot::http {

class BatchReports;

struct Call {
  const client::Connection hub;  // With the request's token.
  BatchReports& reports;
  const Request& request;
  Parameters parameters;  // Of the path and of the query.
  const char* scheme = "http";

  // Empty if it is absent.
  std::string Get(const std::string& name) const;

  // A gRPC request in which each field is set from the parameter of its name.
  template <typename Message>
  absl::StatusOr<Message> Read() const {
    Message message;
    RETURN_IF_ERROR(Fill(message));
    return message;
  }
  absl::Status Fill(google::protobuf::Message& message) const;

  // The current model of the path's domain.
  absl::StatusOr<v1::Model> Model() const;
};

}  // namespace ingot::http
