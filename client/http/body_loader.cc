#include "client/http/body_loader.h"

#include <google/protobuf/unknown_field_set.h>

#include <deque>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "client/formats/entity_parts.h"
#include "client/formats/entity_reader.h"
#include "client/http/conditions.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::http {
namespace {

// One message of the stream, and so one commit.
struct Part {
  // Parsed, a small value takes fifty times its size. An unknown field is sent as it is.
  void Add(const v1::Entity& entity) {
    std::string& encoded = *v1::IncorporateRequest::GetReflection()
                                ->MutableUnknownFields(request.mutable_batch())
                                ->AddLengthDelimited(v1::IncorporateRequest::kEntitiesFieldNumber);
    encoded = entity.SerializeAsString();
    bytes += encoded.size();
    v1::Entity& name = names.emplace_back();
    name.set_source(entity.source());
    name.set_id(entity.id());
  }

  v1::IncorporateStreamRequest request;
  std::vector<v1::Entity> names;  // Each entity's source and id.
  size_t bytes = 0;
};

using Parts = std::deque<Part>;

// The Content-Type's charset. Empty for UTF-8, which many clients claim whatever they send.
std::string EncodingOf(const Request& request) {
  const std::string type = absl::AsciiStrToLower(request.Header("content-type"));
  for (absl::string_view part : absl::StrSplit(type, absl::ByAnyChar("; \t"))) {
    if (!absl::ConsumePrefix(&part, "charset=")) continue;
    part = absl::StripSuffix(absl::StripPrefix(part, "\""), "\"");
    return std::string(part == "utf-8" ? "" : part);
  }
  return "";
}

absl::StatusOr<Parts> ReadParts(formats::Input& input, const v1::Model& model,
                                formats::Format format, const std::string& encoding,
                                const v1::IncorporateRequest& settings) {
  formats::ReadOptions options = {.format = format, .source = settings.source()};
  options.encoding = encoding;
  ASSIGN_OR_RETURN(const auto reader, formats::OpenReader(input, model, options));
  Parts parts;
  for (size_t count = 0; count <= limits::kHttpBatchEntities; ++count) {
    v1::Entity entity;
    ASSIGN_OR_RETURN(const formats::Step step, reader->Next(entity));
    if (step != formats::Step::kGot) return parts;
    if (entity.ByteSizeLong() > limits::kRowBytes) {
      formats::MarkUnreadable(entity, reader->RowText(), formats::TooLongReason());
    }
    if (parts.empty() || parts.back().bytes > limits::kPageBytes ||
        parts.back().names.size() == limits::kBatchEntities) {
      v1::IncorporateRequest* part = parts.emplace_back().request.mutable_batch();
      *part = settings;
      if (parts.size() > 1 && !settings.request_id().empty()) {
        absl::StrAppend(part->mutable_request_id(), "\npart ", parts.size());
      }
    }
    parts.back().Add(entity);
  }
  return absl::InvalidArgumentError(absl::StrCat("the body holds over ", limits::kHttpBatchEntities,
                                                 " entities; send it in parts"));
}

absl::Status SendParts(const client::Connection& hub, const Parts& parts, OnResult on_result) {
  const auto stream = hub.Open<v1::IncorporateStreamRequest>();
  for (const Part& part : parts) {
    if (!stream->Send(part.request)) break;
  }
  stream->CloseSend();
  size_t answered = 0;
  size_t taken = 0;
  absl::Status status = stream->ForEach<v1::IncorporateStreamResponse>(
      [&](const v1::IncorporateStreamResponse& answer) {
        const auto& results = answer.batch().results();
        if (answered == parts.size() || results.size() != std::ssize(parts[answered].names)) {
          return absl::InternalError("the hub's results do not fit the batch");
        }
        const auto& entities = parts[answered++].names;
        for (int i = 0; i < results.size(); ++i) on_result(entities[i], results[i]);
        taken += results.size();
        return absl::OkStatus();
      });
  if (status.ok() || taken == 0) return status;
  return {status.code(), absl::StrCat("after ", taken, " entities: ", status.message())};
}

}  // namespace

absl::Status LoadBody(const Call& call, formats::Format format, OnResult on_result) {
  if (call.request.headers.contains("if-match") || call.request.headers.contains("if-none-match")) {
    return absl::InvalidArgumentError("a batch takes neither If-Match nor If-None-Match");
  }
  ASSIGN_OR_RETURN(auto settings, call.Read<v1::IncorporateRequest>());
  ASSIGN_OR_RETURN(*settings.mutable_request_id(), RequestId(call.request));
  settings.set_origin("HTTP");
  ASSIGN_OR_RETURN(const v1::Model model, call.Model());
  const std::string encoding = EncodingOf(call.request);
  ASSIGN_OR_RETURN(const auto input, formats::Input::Hold("the body", call.request.body, encoding));
  ASSIGN_OR_RETURN(const Parts parts, ReadParts(*input, model, format, encoding, settings));
  return parts.empty() ? absl::OkStatus() : SendParts(call.hub, parts, on_result);
}

}  // namespace ingot::http
