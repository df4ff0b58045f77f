#include "client/http/gateway.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/headers.h"
#include "base/loopback.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "client/http/routes.h"
#include "ingot/v1/access_service.pb.h"

namespace ingot::http {
namespace {

using formats::Quoted;

// A web page elsewhere can have a browser send requests here: under its own Origin, or under its
// own Host once it has pointed that name at loopback. Any port will do, as a tunnel changes it.
// Where there are TLS and tokens, such a page has neither the certificate nor a token.
absl::Status CheckSender(const Request& request, const Protection& protection) {
  const std::string host = absl::AsciiStrToLower(request.Header("host"));
  const size_t colon = host.rfind(':');
  const bool has_port = colon != std::string::npos && formats::IsDigits(host.substr(colon + 1));
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-_.:[]", c); };
  if (!absl::c_all_of(host, fits)) return absl::PermissionDeniedError("the Host is not a name");
  if (!protection.is_full() && !IsLoopbackHost(has_port ? host.substr(0, colon) : host)) {
    return absl::PermissionDeniedError(absl::StrCat(
        "the Host is ", Quoted(host), ", but the hub answers to localhost and loopback addresses"));
  }
  const std::string origin = request.Header("origin");
  if (!origin.empty() &&
      !absl::EqualsIgnoreCase(origin, absl::StrCat(protection.scheme(), "://", host))) {
    return absl::PermissionDeniedError(
        absl::StrCat("pages from ", Quoted(origin), " may not use this hub"));
  }
  return absl::OkStatus();
}

// Integrations written for Boomi DataHub send theirs as the password of Basic authentication.
std::string TokenOf(const Request& request) {
  const std::pair<std::string, std::string> given =
      absl::StrSplit(request.Header("authorization"), ' ', absl::SkipEmpty());
  if (absl::EqualsIgnoreCase(given.first, "Bearer")) return given.second;
  std::string login;
  if (!absl::EqualsIgnoreCase(given.first, "Basic") ||
      !absl::Base64Unescape(given.second, &login)) {
    return "";
  }
  return login.substr(login.find(':') + 1);
}

absl::StatusOr<std::optional<int64_t>> SequenceOf(const Request& request) {
  const std::string given = request.Header(kSequenceHeader);
  if (given.empty()) return std::nullopt;
  if (int64_t sequence = 0; absl::SimpleAtoi(given, &sequence) && sequence >= 0) return sequence;
  return absl::InvalidArgumentError("the header Ingot-Sequence takes a whole number");
}

// None of the types that routes take is one that a page may send elsewhere without asking first.
bool TakesBody(const Route& route, const Request& request) {
  const std::string type = absl::AsciiStrToLower(request.Header("content-type"));
  const std::string essence = type.substr(0, type.find(';'));
  return route.body_types.empty() ||
         absl::c_linear_search(route.body_types, absl::StripAsciiWhitespace(essence));
}

// A misspelt `dry_run` or `filter` must not pass for none.
absl::Status CheckQuery(const Route& route, const Parameters& query) {
  std::vector<std::string> known;
  for (const Parameter& parameter : route.parameters) {
    if (!parameter.is_header) known.push_back(parameter.name);
  }
  for (const auto& [name, value] : query) {
    if (absl::c_linear_search(known, name)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("unknown parameter ", Quoted(name), formats::DidYouMean(name, known)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Gateway::Screen(const Request& head) const {
  RETURN_IF_ERROR(CheckSender(head, protection_));
  ASSIGN_OR_RETURN(const auto caller,
                   hub_.As(TokenOf(head)).Call<v1::GetCallerResponse>(v1::GetCallerRequest()));
  if (!caller.grants().empty()) return absl::OkStatus();
  return absl::UnauthenticatedError("this hub needs the header `Authorization: Bearer TOKEN`");
}

Response Gateway::Handle(const Request& request) {
  absl::StatusOr<Response> response = Dispatch(request);
  return response.ok() ? *std::move(response) : ErrorResponse(response.status());
}

absl::StatusOr<Response> Gateway::Dispatch(const Request& request) {
  RETURN_IF_ERROR(CheckSender(request, protection_));
  ASSIGN_OR_RETURN(Target target, ParseTarget(request.target));
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string> allowed;
  for (const Route& route : Routes()) {
    std::optional<Parameters> parameters = MatchPath(route.path, target);
    if (!parameters) continue;
    allowed.push_back(route.method);
    if (route.method != method) continue;
    if (!TakesBody(route, request)) {
      return ErrorResponse(415, "INVALID_ARGUMENT",
                           "the Content-Type must be " + absl::StrJoin(route.body_types, " or "));
    }
    RETURN_IF_ERROR(CheckQuery(route, target.query));
    parameters->merge(target.query);
    ASSIGN_OR_RETURN(const std::optional<int64_t> sequence, SequenceOf(request));
    return route.handle({hub_.As(TokenOf(request)).AtLeast(sequence), reports_, request,
                         *std::move(parameters), protection_.scheme()});
  }
  if (allowed.empty()) {
    return absl::NotFoundError(
        "there is no such path; /v1/openapi.json lists them, and a / in an id is written %2F");
  }
  const std::string methods = absl::StrJoin(allowed, ", ");
  Response refusal = ErrorResponse(405, "INVALID_ARGUMENT", "this path takes " + methods);
  refusal.headers["Allow"] = methods;
  return refusal;
}

}  // namespace ingot::http
