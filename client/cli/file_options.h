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

}  // namespace ingot::cli
