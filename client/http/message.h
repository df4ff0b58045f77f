// HTTP requests and responses, apart from the library that carries them.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace ingot::http {

inline constexpr char kJsonType[] = "application/json";
inline constexpr char kJsonLinesType[] = "application/x-ndjson";
inline constexpr char kXmlType[] = "application/xml";
inline constexpr char kTextType[] = "text/plain";

struct Request {
  std::string method;
  std::string target;  // The path and the query, still percent-encoded.
  // By name in lower case. The values of a repeated header are joined by commas.
  std::map<std::string, std::string> headers;
  std::string body;

  // Empty if there is none.
  std::string Header(const std::string& name) const;
};

struct Response {
  // Sends a part of the body at once. False if the client has gone.
  using Write = std::function<bool(absl::string_view part)>;

  int status = 200;
  std::string body;
  std::string type = kJsonType;
  std::map<std::string, std::string> headers;
  // If set, it makes the body, once the head has gone out and the request is no more.
  std::function<void(const Write&)> stream;
};

// `{"error": {"code", "message"}}`. `result` is the JSON of what came of a write, if anything did.
Response ErrorResponse(int status, absl::string_view code, absl::string_view message,
                       absl::string_view result = "");

// The same, with the HTTP status that fits a gRPC one.
Response ErrorResponse(const absl::Status& error);

// An array of the values in JSON Lines.
std::string JsonArray(std::string lines);

}  // namespace ingot::http
