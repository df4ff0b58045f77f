// What answers each route. To add one, name it here and in the table in routes.cc.
#pragma once

#include "absl/status/statusor.h"
#include "client/http/call.h"

namespace ingot::http {

// reads.cc
absl::StatusOr<Response> ListDomains(const Call& call);
absl::StatusOr<Response> GetRecord(const Call& call);
absl::StatusOr<Response> GetEntity(const Call& call);
absl::StatusOr<Response> GetHistory(const Call& call);
absl::StatusOr<Response> ListRecords(const Call& call);
absl::StatusOr<Response> ListChanges(const Call& call);
absl::Status CheckHistoryFits(size_t bytes);

// writes.cc
absl::StatusOr<Response> WriteEntity(const Call& call);

// batches.cc
absl::StatusOr<Response> PostBatch(const Call& call);
absl::StatusOr<Response> PostBoomiBatch(const Call& call);
absl::StatusOr<Response> GetBoomiBatch(const Call& call);

// rpc.cc
absl::StatusOr<Response> GetModel(const Call& call);
absl::StatusOr<Response> ListVersions(const Call& call);
absl::StatusOr<Response> CallRpc(const Call& call);

// file_preview.cc
absl::StatusOr<Response> PreviewFile(const Call& call);

// file_load.cc
absl::StatusOr<Response> LoadFile(const Call& call);

// console.cc
absl::StatusOr<Response> GetConsole(const Call& call);
absl::StatusOr<Response> GetConsoleFile(const Call& call);

// openapi.cc
absl::StatusOr<Response> GetOpenApi(const Call& call);

}  // namespace ingot::http
