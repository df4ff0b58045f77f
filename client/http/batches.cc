// Many entities in one request: Ingot's own form, and that of Boomi DataHub.
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/limits.h"
#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "client/http/batch_reports.h"
#include "client/http/body_loader.h"
#include "client/http/handlers.h"

namespace ingot::http {

absl::StatusOr<Response> PostBatch(const Call& call) {
  const std::string type = absl::AsciiStrToLower(call.request.Header("content-type"));
  const auto format =
      absl::StartsWith(type, kXmlType) ? formats::Format::kXml : formats::Format::kJson;
  const std::string source = call.Get("source");
  std::map<v1::Outcome, int64_t> counts;
  std::string results;
  RETURN_IF_ERROR(
      LoadBody(call, format, [&](const v1::Entity& entity, const v1::EntityResult& result) {
        ++counts[result.outcome()];
        formats::AppendResultJson(results, entity.source().empty() ? source : entity.source(),
                                  entity.id(), result);
      }));
  Response response;
  formats::JsonWriter json(response.body);
  json.Open('{').Key("counts").Open('{');
  for (const auto& [outcome, count] : counts) json.Key(formats::EnumName(outcome)).Number(count);
  json.Close('}');
  absl::StrAppend(&response.body, R"(,"results":)", JsonArray(std::move(results)), "}\n");
  return response;
}

absl::StatusOr<Response> PostBoomiBatch(const Call& call) {
  std::map<v1::Outcome, int64_t> counts;
  int64_t entities = 0;
  RETURN_IF_ERROR(
      LoadBody(call, formats::Format::kXml, [&](const v1::Entity&, const v1::EntityResult& result) {
        ++counts[result.outcome()];
        ++entities;
      }));
  const int64_t quarantined = counts[v1::OUTCOME_QUARANTINED];
  std::string report = absl::StrFormat(
      "<batch><state>%s</state><entityCount>%d</entityCount><createdCount>%d</createdCount>"
      "<updatedCount>%d</updatedCount><deletedCount>%d</deletedCount>"
      "<quarantinedCount>%d</quarantinedCount></batch>\n",
      quarantined == 0 ? "COMPLETED" : "COMPLETED_ERRORS", entities, counts[v1::OUTCOME_CREATED],
      counts[v1::OUTCOME_UPDATED] + counts[v1::OUTCOME_LINKED], counts[v1::OUTCOME_DELETED],
      quarantined);
  // The Host is checked and the domain exists, so neither needs escapes.
  const std::string domain = call.Get("domain");
  const std::string url =
      absl::StrCat(call.scheme, "://", call.request.Header("host"), "/mdm/universes/", domain,
                   "/records/updates/", call.reports.Add(domain, std::move(report)));
  return Response{.status = 202, .body = url, .type = kTextType, .headers = {{"Location", url}}};
}

absl::StatusOr<Response> GetBoomiBatch(const Call& call) {
  RETURN_IF_ERROR(call.Model().status());  // The hub decides who may read the domain.
  if (auto report = call.reports.Find(call.Get("domain"), call.Get("batch"))) {
    return Response{.body = *std::move(report), .type = kXmlType};
  }
  return absl::NotFoundError(absl::StrCat("there is no such batch among the last ",
                                          limits::kBatchReports, " since the hub started"));
}

}  // namespace ingot::http
