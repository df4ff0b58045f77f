// The grammar of filters.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/filter/comparison.h"
#include "server/filter/condition.h"

namespace ingot {

// InvalidArgument gives the place of the fault. A tag is replaced by its own filter.
absl::StatusOr<Condition> ParseFilter(const Schema& schema, absl::string_view text,
                                      const RefResolver& resolve);

// The same for a tag's filter, which may name no tag.
absl::StatusOr<Condition> ParseTag(const Schema& schema, const v1::Tag& tag,
                                   const RefResolver& resolve);

}  // namespace ingot
