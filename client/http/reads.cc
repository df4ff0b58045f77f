// Domains, records and their changes, in the flat JSON of the command line.
#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/formats/characters.h"
#include "client/formats/event_json.h"
#include "client/formats/record_json.h"
#include "client/http/conditions.h"
#include "client/http/handlers.h"
#include "ingot/v1/feed_service.pb.h"
#include "ingot/v1/hub_service.pb.h"
#include "ingot/v1/query_service.pb.h"

namespace ingot::http {
namespace {

absl::StatusOr<Response> RecordResponse(const Call& call, const v1::Record& record) {
  ASSIGN_OR_RETURN(const v1::Model model, call.Model());
  Response response;
  formats::AppendRecordJson(response.body, record, model);
  const std::string tag = ETag(record.id(), record.version(), response.body);
  if (HasCopy(call.request, tag)) response = {.status = 304};
  response.headers["ETag"] = tag;
  if (record.ended_left_out() > 0) {
    response.headers["Ingot-Ended-Left-Out"] = absl::StrCat(record.ended_left_out());
  }
  return response;
}

}  // namespace

absl::StatusOr<Response> ListDomains(const Call& call) {
  ASSIGN_OR_RETURN(const auto listed,
                   call.hub.Call<v1::ListModelsResponse>(v1::ListModelsRequest()));
  Response response;
  formats::JsonWriter json(response.body);
  json.Open('{').Key("domains").Open('[');
  for (const v1::DomainSummary& domain : listed.domains()) {
    json.Open('{').Key("domain").Text(domain.model().domain());
    json.Key("version").Number(domain.model().version());
    json.Key("records").Number(domain.records()).Key("entities").Number(domain.entities());
    json.Key("quarantined").Number(domain.quarantined());
    json.Key("reviews").Number(domain.reviews()).Close('}');
  }
  json.Close(']').EndLine();
  return response;
}

absl::StatusOr<Response> GetRecord(const Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.Read<v1::GetRecordRequest>());
  ASSIGN_OR_RETURN(const auto found, call.hub.Call<v1::GetRecordResponse>(request));
  return RecordResponse(call, found.record());
}

absl::StatusOr<Response> GetEntity(const Call& call) {
  ASSIGN_OR_RETURN(auto request, call.Read<v1::GetRecordRequest>());
  if (absl::StrContains(call.Get("source"), ':')) {
    return absl::NotFoundError("no source has a `:` in its name");
  }
  request.set_ref(absl::StrCat(call.Get("source"), ":", call.Get("id")));
  ASSIGN_OR_RETURN(const auto found, call.hub.Call<v1::GetRecordResponse>(request));
  if (!absl::c_linear_search(found.record().links(), request.ref())) {
    return absl::NotFoundError(absl::StrCat(formats::Quoted(request.ref()),
                                            " is not in that version of its last record, ",
                                            found.record().id()));
  }
  return RecordResponse(call, found.record());
}

absl::Status CheckHistoryFits(size_t bytes) {
  if (bytes <= limits::kHttpBodyBytes) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this history is too long for one answer; `ingot history` streams it");
}

absl::StatusOr<Response> GetHistory(const Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.Read<v1::GetHistoryRequest>());
  ASSIGN_OR_RETURN(const v1::Model model, call.Model());
  std::string lines;
  RETURN_IF_ERROR(
      call.hub.ForEach<v1::GetHistoryResponse>(request, [&](const v1::GetHistoryResponse& part) {
        for (const v1::Change& change : part.changes()) {
          formats::AppendChangeJson(lines, part.record(), change, model);
        }
        return CheckHistoryFits(lines.size());
      }));
  return Response{.body = absl::StrCat(R"({"changes":)", JsonArray(std::move(lines)), "}\n")};
}

absl::StatusOr<Response> ListRecords(const Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.Read<v1::QueryRecordsRequest>());
  ASSIGN_OR_RETURN(const auto page, call.hub.Call<v1::QueryRecordsResponse>(request));
  ASSIGN_OR_RETURN(const v1::Model model, call.Model());
  Response response;
  formats::JsonWriter json(response.body);
  json.Open('{').Key("records").Open('[');
  for (const v1::Record& record : page.records()) formats::WriteRecord(json, record, model);
  json.Close(']').Key("next_page_token").TextOrNull(page.next_page_token());
  if (request.count()) json.Key("total_size").Number(page.total_size());
  json.Key("sequence").Number(page.sequence()).EndLine();
  return response;
}

absl::StatusOr<Response> ListChanges(const Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.Read<v1::WatchRequest>());
  // A watch has no pages, so these are sized as a channel's.
  ASSIGN_OR_RETURN(const auto paging, call.Read<v1::FetchEventsRequest>());
  size_t room = paging.page_size() == 0 ? limits::kDefaultPageSize
                                        : std::min<size_t>(paging.page_size(), limits::kPageSize);
  ASSIGN_OR_RETURN(const v1::Model model, call.Model());
  Response response;
  formats::JsonWriter json(response.body);
  json.Open('{').Key("changes").Open('[');
  int64_t next_after = request.after();
  bool more = false;
  const absl::Status watched =
      call.hub.ForEach<v1::WatchResponse>(request, [&](const v1::WatchResponse& part) {
        for (const v1::Event& event : part.events()) {
          more = room-- == 0 || response.body.size() > limits::kPageBytes;
          if (more) return absl::CancelledError();
          formats::WriteEvent(json, event, model);
          next_after = event.sequence();
        }
        next_after = part.sequence();
        return absl::OkStatus();
      });
  if (!more) RETURN_IF_ERROR(watched);
  json.Close(']').Key("next_after").Number(next_after).Key("more").Boolean(more).EndLine();
  return response;
}

}  // namespace ingot::http
