// Reads the program's arguments as one of its commands.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"

namespace ingot::cli {

struct Invocation {
  const Command* command = nullptr;  // Null if all that is asked for is `text`.
  Arguments arguments;               // With the common options and the environment's settings.
  std::string text;                  // The help or the version.
};

// What every command takes.
std::vector<Option> CommonOptions();

// Fails with a UsageError.
absl::StatusOr<Invocation> ParseCommandLine(int argc, char** argv,
                                            const std::vector<Command>& commands);

}  // namespace ingot::cli
