// The options of every command that reads files of entities.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "client/formats/read_options.h"

namespace ingot::cli {

// `options`, followed by those that say how files are read.
std::vector<Option> WithFileOptions(std::vector<Option> options);

// Refuses `-` twice.
absl::Status CheckPaths(const std::vector<std::string>& paths);

absl::StatusOr<formats::ReadOptions> ParseFileOptions(const Arguments& args);

// `word`, quoted if a shell needs that.
std::string ShellWord(const std::string& word);

// These give parts of a command to run next, with a space before each option.
// Those of `options` that were given, which must all take values.
std::string RepeatOptions(const Arguments& args, const std::vector<std::string>& options);
// Those given that say how cells are written, which a model has no place for.
std::string RepeatSpellingOptions(const Arguments& args);
// The --dates or --decimal that sets `column` to `convention`.
std::string ConventionOption(const std::string& column, formats::Convention convention);

}  // namespace ingot::cli
