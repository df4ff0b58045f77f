// Every command. To add one, write its file and name it here and in the list in program.cc.
#pragma once

#include <vector>

#include "client/cli/command.h"

namespace ingot::cli {

Command ApplyCommand();
Command BackupCommand();
Command ChangesCommand();
Command CompletionCommand();
Command DedupeCommand();
Command DiffCommand();
Command DomainsCommand();
Command EditCommand();
Command EndCommand();
Command EvaluateCommand();
Command ExplainCommand();
Command ExportCommand();
Command GetCommand();
Command HierarchyCommand();
Command HistoryCommand();
Command LoadCommand();
Command MatchCommand();
Command MergeCommand();
Command MigrateCommand();
Command PutCommand();
Command QueryCommand();
Command ReferrersCommand();
Command RekeyCommand();
Command RematchCommand();
Command RestoreCommand();
Command SearchCommand();
Command SecureCommand();
Command ServeCommand();
Command SinkCommand();
Command StatsCommand();
Command StatusCommand();
Command SuggestCommand();
Command TrainCommand();
Command UnlinkCommand();
Command UnmergeCommand();
Command VerifyCommand();

std::vector<Command> ErasureCommands();

// A parent, then its sub-commands.
std::vector<Command> ChannelCommands();
std::vector<Command> QuarantineCommands();
std::vector<Command> ReviewCommands();
std::vector<Command> TokenCommands();

// In the order of `--help`.
std::vector<Command> AllCommands();

}  // namespace ingot::cli
