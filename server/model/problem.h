// Why an entity cannot be taken in.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "ingot/v1/entity.pb.h"

namespace ingot {

// The value stays apart from the words, so that it can be masked or erased.
struct Problem {
  v1::Cause cause = v1::CAUSE_UNSPECIFIED;
  std::string field;
  std::string value;
  std::string detail;  // Continues `field "value" …`, and gives the way out.

  std::string Message() const;
  bool operator==(const Problem&) const = default;
};

// None means that all is well.
using MaybeProblem = std::optional<Problem>;

// Cuts a long field or value short.
Problem MakeProblem(v1::Cause cause, absl::string_view field, absl::string_view value,
                    absl::string_view detail);

}  // namespace ingot
