// All the records of one moment, as a stream.
#pragma once

#include "absl/status/status.h"
#include "server/hub/reads.h"
#include "server/query/query_cache.h"

namespace ingot {

// The records are already encoded, so they show only once a message has been sent and parsed.
absl::Status ExportRecords(Hub& hub, QueryCache& cache, const v1::ExportRecordsRequest& request,
                           Sender<v1::ExportRecordsResponse> send);

}  // namespace ingot
