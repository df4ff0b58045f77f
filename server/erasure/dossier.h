// All that is held on one record: what erasing it would remove.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/erasure_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status GetDossier(Hub& hub, const v1::GetDossierRequest& request,
                        v1::GetDossierResponse& response);

}  // namespace ingot
