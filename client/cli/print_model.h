// Shows a model to the user.
#pragma once

#include "absl/status/status.h"
#include "client/cli/context.h"
#include "ingot/v1/model.pb.h"

namespace ingot::cli {

// As YAML that `apply` reads, or with --json as the API's message.
absl::Status PrintModel(Context& context, const v1::Model& model);

// Passes on what training had to say of its own result, if anything.
void SayNote(const v1::Model& model);

}  // namespace ingot::cli
