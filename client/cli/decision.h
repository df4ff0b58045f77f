// What every command that carries a steward's decision shares.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/cli/context.h"
#include "ingot/v1/steward_service.pb.h"

namespace ingot::cli {

Option ReasonOption();
Option ActorOption();

// `options`, then --reason, --actor, --dry-run and --expected-version.
std::vector<Option> WithDecisionOptions(std::vector<Option> options);

absl::StatusOr<v1::Decision> ReadDecision(const Context& context);

// Sends `request` with the command line's domain and decision.
template <typename Response, typename Request>
absl::StatusOr<Response> Decide(Context& context, Request request) {
  request.set_domain(context.args.Get("DOMAIN"));
  ASSIGN_OR_RETURN(*request.mutable_decision(), ReadDecision(context));
  return context.Call<Response>(request);
}

// The line that says what was `done`, and that a dry run stored none of it.
std::string DecidedText(const Context& context, absl::string_view done);

// Prints that line and the records as they are now; in JSON, a line for each record.
absl::StatusOr<Exit> PrintDecided(Context& context, absl::string_view done,
                                  const std::vector<const v1::Record*>& records);

}  // namespace ingot::cli
