// Reading records and their history. Each function is the RPC of its name.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

// Sends one message of a stream. An error ends the stream.
template <class Response>
using Sender = absl::FunctionRef<absl::Status(const Response&)>;

absl::Status GetRecord(Hub& hub, const v1::GetRecordRequest& request,
                       v1::GetRecordResponse& response);
absl::Status BatchGetRecords(Hub& hub, const v1::BatchGetRecordsRequest& request,
                             v1::BatchGetRecordsResponse& response);
absl::Status ListRecords(Hub& hub, const v1::ListRecordsRequest& request,
                         v1::ListRecordsResponse& response);
absl::Status GetHistory(Hub& hub, const v1::GetHistoryRequest& request,
                        Sender<v1::GetHistoryResponse> send);

}  // namespace ingot
