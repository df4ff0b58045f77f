// Early returns for absl::Status, which Debian's Abseil does not ship.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns from the enclosing function if `expression`, a Status, is an error.
#define RETURN_IF_ERROR(expression) \
  INGOT_RETURN_IF_ERROR(INGOT_JOIN(status_, __COUNTER__), expression)

// Moves the value of `expression`, a StatusOr, into `target`, or returns its error.
#define ASSIGN_OR_RETURN(target, expression) \
  INGOT_ASSIGN_OR_RETURN(INGOT_JOIN(status_or_, __COUNTER__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define INGOT_RETURN_IF_ERROR(result, expression)                        \
  do {                                                                   \
    if (absl::Status result = (expression); !result.ok()) return result; \
  } while (false)

#define INGOT_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                              \
  if (!result.ok()) return std::move(result).status();     \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define INGOT_JOIN(a, b) INGOT_JOIN_EXPANDED(a, b)
#define INGOT_JOIN_EXPANDED(a, b) a##b
