// Domains and their models. Each function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status ApplyModel(Hub& hub, const v1::ApplyModelRequest& request,
                        v1::ApplyModelResponse& response);
absl::Status GetModel(Hub& hub, const v1::GetModelRequest& request, v1::GetModelResponse& response);
absl::Status ListModels(Hub& hub, const v1::ListModelsRequest& request,
                        v1::ListModelsResponse& response);

}  // namespace ingot
