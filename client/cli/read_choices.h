// Options that the commands for reading records share.
#pragma once

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "client/cli/command.h"
#include "client/formats/values.h"

namespace ingot::cli {

Option AsOfOption();
Option SequenceOption();
Option FieldsOption();

// Puts `--as-of` or `--sequence` into a request.
template <typename Request>
absl::Status SetMoment(const Arguments& args, Request& request) {
  ASSIGN_OR_RETURN(const auto as_of, args.Time("--as-of"));
  ASSIGN_OR_RETURN(const auto sequence, args.Integer("--sequence", 0));
  if (as_of && sequence) return UsageError("give --as-of or --sequence, not both");
  if (as_of) *request.mutable_as_of() = formats::ToTimestamp(*as_of);
  if (sequence) request.set_sequence(*sequence);
  return absl::OkStatus();
}

// `model` with only the fields of `--fields`, if that was given.
absl::StatusOr<v1::Model> ChosenModel(const Arguments& args, const v1::Model& model);

}  // namespace ingot::cli
