// Every command. To add one, write its file and name it twice here.
#pragma once

#include <vector>

#include "client/cli/command.h"

namespace ingot::cli {

Command ApplyCommand();
Command DomainsCommand();
Command ExportCommand();
Command GetCommand();
Command HistoryCommand();
Command LoadCommand();
Command PutCommand();
Command ServeCommand();

// In the order of `--help`, with a parent before its sub-commands.
inline std::vector<Command> AllCommands() {
  return {
      ApplyCommand(),  LoadCommand(),    PutCommand(),     GetCommand(),
      ExportCommand(), HistoryCommand(), DomainsCommand(), ServeCommand(),
  };
}

}  // namespace ingot::cli
