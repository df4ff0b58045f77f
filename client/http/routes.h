// Every route. Requests are dispatched by this table, and the OpenAPI description is made from it.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/http/call.h"

namespace ingot::http {

struct Parameter {
  std::string name;
  std::string type;  // As JSON Schema names it.
  std::string description;
  bool is_header = false;  // If not, it is in the query.
};

// One way in which a route answers, other than with an error.
struct Answer {
  int status = 200;
  std::string description;
  std::string schema;  // Named in openapi.cc. Empty if there is no body.
  std::string type = kJsonType;
};

struct Route {
  std::string method;
  std::string path;  // With `{name}` for a segment that varies.
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<std::string> body_types;  // Empty if it takes no body.
  std::string body_schema;              // Of a body in JSON.
  std::vector<Answer> answers;
  absl::StatusOr<Response> (*handle)(const Call&) = nullptr;
};

const std::vector<Route>& Routes();

}  // namespace ingot::http
