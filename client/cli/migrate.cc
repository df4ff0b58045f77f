#include "absl/strings/match.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/copy.h"
#include "ingot/v1/cluster_service.pb.h"

namespace ingot::cli {
namespace {

// Each domain's sequence, provided that no other process has the hub open.
absl::StatusOr<std::map<std::string, int64_t>> StillPositions(Context& context) {
  ASSIGN_OR_RETURN(const auto status, context.Call<v1::GetStatusResponse>(v1::GetStatusRequest()));
  std::map<std::string, int64_t> positions;
  for (const auto& each : status.unowned()) positions[each.domain()] = each.sequence();
  for (const v1::Node& node : status.nodes()) {
    if (node.up() && !node.answered()) {
      return absl::FailedPreconditionError(
          "the hub is in use, and what is written from now on would be left behind; stop its nodes "
          "first, which `ingot status` lists");
    }
    for (const auto& each : node.domains()) positions[each.domain()] = each.sequence();
  }
  return positions;
}

absl::StatusOr<Exit> MoveHub(Context& context) {
  if (context.args.Has("--server")) {
    return UsageError(
        "what is written during the move would be left behind; stop the hub, and give --data or "
        "--store");
  }
  const std::string target = context.args.Get("TARGET");
  const HubOptions options = absl::StrContains(target, "://")
                                 ? HubOptions{.create = true, .store = target}
                                 : HubOptions{.data_folder = target, .for_copy = true};
  ASSIGN_OR_RETURN(const auto before, StillPositions(context));
  RETURN_IF_ERROR(CopyHub(context, options, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const auto after, StillPositions(context));
    if (after == before) return absl::OkStatus();
    return absl::AbortedError("the hub was written to during the move; nothing was moved");
  }));
  Say("The old hub is as it was, and must not be served again beside the new one.");
  return Exit::kDone;
}

}  // namespace

Command MigrateCommand() {
  return {
      .name = "migrate",
      .summary = "Copy a stopped hub from a data folder to PostgreSQL, or the other way",
      .options = {{"TARGET",
                   "A postgresql:// URL with no hub, or a folder that is missing or empty"}},
      .examples = {"ingot migrate --data /var/lib/ingot postgresql://ingot@localhost/ingot",
                   "ingot migrate --store postgresql://ingot@localhost/ingot /var/lib/ingot"},
      .run = MoveHub,
  };
}

}  // namespace ingot::cli
