// Finding records. Each function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/query_service.pb.h"
#include "server/hub/hub.h"
#include "server/query/query_cache.h"

namespace ingot {

absl::Status QueryRecords(Hub& hub, QueryCache& cache, const v1::QueryRecordsRequest& request,
                          v1::QueryRecordsResponse& response);
absl::Status SearchRecords(Hub& hub, QueryCache& cache, const v1::SearchRecordsRequest& request,
                           v1::SearchRecordsResponse& response);

}  // namespace ingot
