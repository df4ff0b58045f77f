// What makes a model valid.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/model.pb.h"

namespace ingot {

// InvalidArgument names the setting at fault and how to mend it. Match rules and the filters of
// tags are not checked.
absl::Status CheckModel(const v1::Model& model);

// A valid name is also safe as a file's name.
absl::Status CheckDomainName(absl::string_view name);

// Why `name` cannot name a field, or empty if it can.
absl::string_view FieldNameFault(absl::string_view name);

}  // namespace ingot
