// PATCH, PUT and DELETE of one entity.
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"
#include "client/formats/json_parser.h"
#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "client/http/conditions.h"
#include "client/http/handlers.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::http {
namespace {

absl::StatusOr<v1::Entity> EntityOf(const Call& call) {
  v1::Entity entity;
  entity.set_source(call.Get("source"));
  entity.set_id(call.Get("id"));
  if (call.request.method == "DELETE") {
    entity.set_op(v1::ENTITY_OP_DELETE);
    return entity;
  }
  RETURN_IF_ERROR(formats::JsonParser().ParseEntity(call.request.body, entity));
  if (entity.source() != call.Get("source") || entity.id() != call.Get("id")) {
    return absl::InvalidArgumentError("the body's id or _source is not that of the path");
  }
  return entity;
}

// The version that If-Match asks for, or nothing if it cannot hold. The hub compares versions, in
// the commit itself; this makes sure that they are those of the entity's record.
absl::StatusOr<std::optional<int64_t>> ExpectedVersion(const Call& call) {
  constexpr int64_t kAnyVersion = -1;
  if (call.request.Header("if-match") == "*") return kAnyVersion;
  v1::GetRecordRequest request;
  request.set_domain(call.Get("domain"));
  request.set_ref(absl::StrCat(call.Get("source"), ":", call.Get("id")));
  const auto found = call.hub.Call<v1::GetRecordResponse>(request);
  if (absl::IsNotFound(found.status())) return std::nullopt;
  RETURN_IF_ERROR(found.status());
  const v1::Record& record = found->record();
  const std::vector<int64_t> versions = VersionsToMatch(call.request, record.id());
  if (versions.empty()) return std::nullopt;
  // An older one still goes to the hub, which knows a retry by its request id.
  return absl::c_linear_search(versions, record.version()) ? record.version() : versions.front();
}

int QuarantineStatus(v1::Cause cause) {
  switch (cause) {
    case v1::CAUSE_REFERENCE_UNKNOWN:
    case v1::CAUSE_REQUIRES_APPROVAL:
      return 202;  // It waits, and its sender has nothing to mend.
    case v1::CAUSE_MULTIPLE_MATCHES:
    case v1::CAUSE_POSSIBLE_DUPLICATE:
    case v1::CAUSE_RECORD_END_DATED:
      return 409;
    default:
      return 422;
  }
}

Response ResultResponse(const v1::Entity& entity, const v1::EntityResult& result, bool dry_run) {
  Response response;
  formats::AppendResultJson(response.body, entity.source(), entity.id(), result);
  if (result.outcome() == v1::OUTCOME_CONFLICT) {
    return ErrorResponse(412, "CONFLICT", result.notice(), response.body);
  }
  if (result.outcome() == v1::OUTCOME_QUARANTINED) {
    const v1::Problem& problem = result.problem();
    response.status = QuarantineStatus(problem.cause());
    if (response.status < 400) return response;
    return ErrorResponse(response.status, formats::EnumName(problem.cause()), problem.message(),
                         response.body);
  }
  if (dry_run) return response;
  if (result.outcome() == v1::OUTCOME_CREATED || result.outcome() == v1::OUTCOME_LINKED) {
    response.status = 201;
  }
  if (!result.record().empty()) response.headers["ETag"] = ETag(result.record(), result.version());
  return response;
}

}  // namespace

absl::StatusOr<Response> WriteEntity(const Call& call) {
  ASSIGN_OR_RETURN(auto request, call.Read<v1::IncorporateRequest>());
  ASSIGN_OR_RETURN(*request.mutable_request_id(), RequestId(call.request));
  request.set_mode(call.request.method == "PUT" ? v1::WRITE_MODE_REPLACE : v1::WRITE_MODE_MERGE);
  request.set_origin("HTTP");
  v1::Entity& entity = *request.add_entities();
  ASSIGN_OR_RETURN(entity, EntityOf(call));

  const bool must_match = call.request.headers.contains("if-match");
  if (call.request.headers.contains("if-none-match")) {
    if (must_match || call.request.Header("if-none-match") != "*") {
      return absl::InvalidArgumentError("a write takes either If-Match or `If-None-Match: *`");
    }
    entity.set_expected_version(0);
  } else if (must_match) {
    ASSIGN_OR_RETURN(const std::optional<int64_t> version, ExpectedVersion(call));
    if (!version) {
      return ErrorResponse(412, "CONFLICT", "If-Match names no ETag of this entity's record");
    }
    entity.set_expected_version(*version);
  }

  ASSIGN_OR_RETURN(const auto response, call.hub.Call<v1::IncorporateResponse>(request));
  if (response.results_size() != 1) return absl::InternalError("the hub gave no result");
  return ResultResponse(entity, response.results(0), request.dry_run());
}

}  // namespace ingot::http
