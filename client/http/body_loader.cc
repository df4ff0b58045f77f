#include "client/http/body_loader.h"

#include <deque>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "client/formats/entity_parts.h"
#include "client/formats/entity_reader.h"
#include "client/http/conditions.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::http {
namespace {

constexpr size_t kBodyEntities = 100'000;  // Each has a result, which the answer must hold.

// The messages of one stream, each of which is one commit.
using Parts = std::deque<v1::IncorporateStreamRequest>;

absl::StatusOr<Parts> ReadParts(formats::Input& input, const v1::Model& model,
                                formats::Format format, const v1::IncorporateRequest& settings) {
  const formats::ReadOptions options = {.format = format, .source = settings.source()};
  ASSIGN_OR_RETURN(const auto reader, formats::OpenReader(input, model, options));
  Parts parts;
  v1::IncorporateRequest* part = nullptr;
  size_t part_bytes = 0;
  for (size_t count = 0; count <= kBodyEntities; ++count) {
    v1::Entity entity;
    ASSIGN_OR_RETURN(const formats::Step step, reader->Next(entity));
    if (step != formats::Step::kGot) return parts;
    if (entity.ByteSizeLong() > limits::kRowBytes) {
      formats::MarkUnreadable(entity, reader->RowText(), formats::TooLongReason());
    }
    if (part == nullptr || part_bytes > limits::kPageBytes ||
        std::cmp_equal(part->entities_size(), limits::kBatchEntities)) {
      part = parts.emplace_back().mutable_batch();
      *part = settings;
      if (parts.size() > 1 && !settings.request_id().empty()) {
        absl::StrAppend(part->mutable_request_id(), "\npart ", parts.size());
      }
      part_bytes = 0;
    }
    part_bytes += entity.ByteSizeLong();
    *part->add_entities() = std::move(entity);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the body holds over ", kBodyEntities, " entities; send it in parts"));
}

absl::Status SendParts(const client::Connection& hub, const Parts& parts, OnResult on_result) {
  const auto stream = hub.Open<v1::IncorporateStreamRequest>();
  for (const v1::IncorporateStreamRequest& part : parts) {
    if (!stream->Send(part)) break;
  }
  stream->CloseSend();
  size_t answered = 0;
  size_t taken = 0;
  absl::Status status = stream->ForEach<v1::IncorporateStreamResponse>(
      [&](const v1::IncorporateStreamResponse& answer) {
        const auto& results = answer.batch().results();
        if (answered == parts.size() || results.size() != parts[answered].batch().entities_size()) {
          return absl::InternalError("the hub's results do not fit the batch");
        }
        const auto& entities = parts[answered++].batch().entities();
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
  ASSIGN_OR_RETURN(const auto input, formats::Input::Hold("the body", call.request.body, ""));
  ASSIGN_OR_RETURN(const Parts parts, ReadParts(*input, model, format, settings));
  return parts.empty() ? absl::OkStatus() : SendParts(call.hub, parts, on_result);
}

}  // namespace ingot::http
