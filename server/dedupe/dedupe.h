// The RPCs that learn from rows and store nothing. They match with the hub's own matcher, and
// compute records by its own rules.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ingot/v1/learning_service.pb.h"
#include "server/hub/reads.h"

namespace ingot {

// Fills in the next message of a stream, or gives false at its end.
template <class Request>
using Receiver = absl::FunctionRef<absl::StatusOr<bool>(Request&)>;

absl::Status Suggest(const Caller& caller, Receiver<v1::SuggestRequest> receive,
                     v1::SuggestResponse& response);
absl::Status Dedupe(const Caller& caller, Receiver<v1::DedupeRequest> receive,
                    Sender<v1::DedupeResponse> send);

}  // namespace ingot
