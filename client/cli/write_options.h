// The options that `load` and `put` share.
#pragma once

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::cli {

Option ModeOption();

// A request with no entities, from DOMAIN, --mode, --time and --dry-run.
absl::StatusOr<v1::IncorporateRequest> WriteRequest(const Arguments& args);

}  // namespace ingot::cli
