#include "client/cli/program.h"

#include "absl/strings/str_cat.h"
#include "client/cli/command_line.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> RunCommand(int argc, char** argv, const StartHub& start_hub) {
  const std::vector<Command> commands = AllCommands();
  ASSIGN_OR_RETURN(Invocation invocation, ParseCommandLine(argc, argv, commands));
  Context context(std::move(invocation.arguments), start_hub);
  std::vector<std::string> hubs = {"--data", "--store", "--server"};
  std::erase_if(hubs, [&](const std::string& option) { return !context.args.Has(option); });
  if (hubs.size() > 1)
    return UsageError(absl::StrCat("give ", hubs[0], " or ", hubs[1], ", not both"));
  context.out.text() = invocation.text;
  absl::StatusOr<Exit> exit =
      invocation.command == nullptr ? Exit::kDone : invocation.command->run(context);
  const absl::Status flushed = context.out.Flush();
  if (exit.ok() && !flushed.ok()) return flushed;
  return exit;
}

}  // namespace

std::vector<Command> AllCommands() {
  std::vector<Command> all;
  const auto add = [&](const std::string& heading, std::vector<Command> commands) {
    for (Command& command : commands) all.emplace_back(std::move(command)).heading = heading;
  };
  add("Set up",
      {ApplyCommand(), DomainsCommand(), ServeCommand(), StatusCommand(), CompletionCommand()});
  add("Access", {SecureCommand()});
  add("Access", TokenCommands());
  add("Learn", {DedupeCommand(), SuggestCommand(), TrainCommand(), EvaluateCommand()});
  add("Write", {LoadCommand(), PutCommand()});
  add("Read", {GetCommand(), QueryCommand(), SearchCommand(), ExportCommand(), StatsCommand(),
               HistoryCommand(), DiffCommand()});
  add("Follow", {ChangesCommand()});
  add("Follow", ChannelCommands());
  add("Push", {SinkCommand()});
  add("Look into", {MatchCommand(), ExplainCommand(), ReferrersCommand(), HierarchyCommand()});
  add("Decide", {EditCommand(), MergeCommand(), UnmergeCommand(), UnlinkCommand(), EndCommand(),
                 RestoreCommand(), RekeyCommand(), RematchCommand()});
  add("Queues", QuarantineCommands());
  add("Queues", ReviewCommands());
  add("Erase", ErasureCommands());
  add("Keep safe", {VerifyCommand(), BackupCommand(), MigrateCommand()});
  return all;
}

int Run(int argc, char** argv, const StartHub& start_hub) {
  client::QuietenGrpc();
  const absl::StatusOr<Exit> exit = RunCommand(argc, argv, start_hub);
  if (exit.ok()) return static_cast<int>(*exit);
  Say(absl::StrCat("ingot: ", exit.status().message()));
  return static_cast<int>(IsUsageError(exit.status()) ? Exit::kUsage : Exit::kFailed);
}

}  // namespace ingot::cli
