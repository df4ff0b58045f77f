// What `ingot suggest` and `ingot dedupe` make of an uploaded file. Nothing is stored.
#include <map>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/files/row_files.h"
#include "client/formats/json_writer.h"
#include "client/formats/model_yaml.h"
#include "client/http/handlers.h"
#include "client/http/proto_json.h"
#include "client/http/upload.h"

namespace ingot::http {
namespace {

using files::RowFiles;

constexpr size_t kGroupsShown = 20;
constexpr size_t kRowsShownOfGroup = 10;

struct Findings {
  v1::DedupeSummary summary;
  std::vector<std::vector<int64_t>> groups;  // The rows of each record, counted from 0.
};

// A call with no rows, so that no file is parsed for a caller whom the hub would refuse.
absl::Status CheckMayDedupe(const client::Connection& hub) {
  const auto stream = hub.Open<v1::DedupeRequest>();
  if (stream->Send(v1::DedupeRequest())) stream->CloseSend();
  const absl::Status status =
      stream->ForEach<v1::DedupeResponse>([](const auto&) { return absl::OkStatus(); });
  return absl::IsInvalidArgument(status) ? absl::OkStatus() : status;
}

absl::StatusOr<Findings> FindDuplicates(const client::Connection& hub, RowFiles& rows) {
  v1::DedupeRequest request;
  request.set_links(true);
  request.set_records(true);  // For their problems.
  const auto stream = hub.Open<v1::DedupeRequest>();
  RETURN_IF_ERROR(rows.Send(*stream, request, RowFiles::Purpose::kDedupe, [](int64_t, int64_t) {}));
  Findings findings;
  absl::flat_hash_map<std::string, size_t> places;
  int64_t row = 0;
  RETURN_IF_ERROR(stream->ForEach<v1::DedupeResponse>([&](const v1::DedupeResponse& response) {
    if (response.has_summary()) findings.summary = response.summary();
    for (const v1::RowLink& link : response.links()) {
      const auto [place, fresh] = places.try_emplace(link.record(), findings.groups.size());
      if (fresh) findings.groups.emplace_back();
      findings.groups[place->second].push_back(row++);
    }
    for (const v1::RowProblem& problem : response.problems()) rows.Report(problem);
    return absl::OkStatus();
  }));
  std::erase_if(findings.groups, [](const auto& group) { return group.size() < 2; });
  rows.Complete(*findings.summary.mutable_model());
  return findings;
}

// Reads the file again for the rows of the first groups, and gives an array of arrays of them.
absl::StatusOr<std::string> SampleJson(const RowFiles::File& file, const Findings& findings) {
  std::vector<std::vector<std::string>> shown(std::min(findings.groups.size(), kGroupsShown));
  std::map<int64_t, size_t> wanted;
  for (size_t place = 0; place < shown.size(); ++place) {
    const absl::Span<const int64_t> group = findings.groups[place];
    for (const int64_t row : group.subspan(0, kRowsShownOfGroup)) wanted[row] = place;
  }
  RETURN_IF_ERROR(file.input->Rewind());
  ASSIGN_OR_RETURN(const auto reader,
                   formats::OpenReader(*file.input, file.survey.model, file.survey.options));
  for (int64_t row = 0; !wanted.empty(); ++row) {
    v1::Entity entity;
    ASSIGN_OR_RETURN(const formats::Step step, reader->Next(entity));
    if (step != formats::Step::kGot) break;
    if (row != wanted.begin()->first) continue;
    ASSIGN_OR_RETURN(shown[wanted.begin()->second].emplace_back(), ProtoJson(entity));
    wanted.erase(wanted.begin());
  }
  const auto array = [](std::string* out, const std::vector<std::string>& group) {
    absl::StrAppend(out, "[", absl::StrJoin(group, ","), "]");
  };
  return absl::StrCat("[", absl::StrJoin(shown, ",", array), "]");
}

}  // namespace

absl::StatusOr<Response> PreviewFile(const Call& call) {
  RETURN_IF_ERROR(CheckMayDedupe(call.hub));
  ASSIGN_OR_RETURN(const auto settings, call.Read<v1::Rows>());
  ASSIGN_OR_RETURN(Upload upload, OpenUpload(call));
  std::vector<std::string> notes;
  RowFiles rows(settings, [&](absl::string_view note) { notes.emplace_back(note); });
  const std::string name = upload.input->name();
  RETURN_IF_ERROR(rows.Add(name, std::move(upload.input), upload.options));
  ASSIGN_OR_RETURN(const Findings findings, FindDuplicates(call.hub, rows));
  const v1::DedupeSummary& summary = findings.summary;
  const RowFiles::File& file = rows.files().front();
  ASSIGN_OR_RETURN(const std::string model, ProtoJson(summary.model()));
  ASSIGN_OR_RETURN(const std::string sample, SampleJson(file, findings));

  Response response;
  formats::JsonWriter json(response.body);
  json.Open('{').Key("rows").Number(summary.rows()).Key("records").Number(summary.records());
  json.Key("groups").Number(std::ssize(findings.groups));
  json.Key("doubtful_pairs").Number(summary.doubtful_pairs());
  json.Key("problems").Number(rows.problems()).Key("notes").Texts(notes);
  json.Key("has_ids").Boolean(!file.lacks_ids);
  json.Key("source").Text(files::SourceToName(file, summary.model()));
  json.Key("model_yaml").Text(formats::WriteModelYaml(summary.model()));
  absl::StrAppend(&response.body, R"(,"model":)", model, R"(,"duplicates":)", sample, "}\n");
  return response;
}

}  // namespace ingot::http
