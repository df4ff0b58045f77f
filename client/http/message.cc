#include "client/http/message.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"
#include "client/formats/json_writer.h"

namespace ingot::http {
namespace {

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kFailedPrecondition:
      return 409;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kCancelled:
      return 503;
    default:
      return 500;
  }
}

}  // namespace

std::string Request::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Response ErrorResponse(int status, absl::string_view code, absl::string_view message,
                       absl::string_view result) {
  Response response = {.status = status};
  formats::JsonWriter json(response.body);
  json.Open('{').Key("error").Open('{').Key("code").Text(code);
  json.Key("message").Text(formats::MakeUtf8(message)).Close('}');
  if (!result.empty()) {
    absl::StrAppend(&response.body, R"(,"result":)", absl::StripTrailingAsciiWhitespace(result));
  }
  json.EndLine();
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

Response ErrorResponse(const absl::Status& error) {
  return ErrorResponse(HttpStatusOf(error.code()), absl::StatusCodeToString(error.code()),
                       error.message());
}

std::string JsonArray(std::string lines) {
  if (!lines.empty()) lines.pop_back();
  std::replace(lines.begin(), lines.end(), '\n', ',');
  return absl::StrCat("[", lines, "]");
}

}  // namespace ingot::http
