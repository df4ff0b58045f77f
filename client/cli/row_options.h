// The command line's side of the files that `suggest` and `dedupe` learn from.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "client/files/row_files.h"

namespace ingot::cli {

using files::RowFiles;

// FILE, then `options`, then those that OpenRowFiles reads.
std::vector<Option> WithRowOptions(const std::vector<Option>& options);

// Checks all the files, and says what it settled about them.
absl::StatusOr<RowFiles> OpenRowFiles(const Arguments& args);

// RowFiles::Send, with a progress bar.
absl::Status SendRows(RowFiles& rows, client::Stream& stream, google::protobuf::Message& request,
                      RowFiles::Purpose purpose);

}  // namespace ingot::cli
