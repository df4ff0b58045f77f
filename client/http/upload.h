// A request's body as a file, to be read as the command line reads one.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/formats/input.h"
#include "client/formats/read_options.h"
#include "client/http/call.h"

namespace ingot::http {

struct Upload {
  std::unique_ptr<formats::Input> input;
  formats::ReadOptions options;
};

// Goes by the parameters `name`, `source`, `id`, `ignore` and `encoding`.
absl::StatusOr<Upload> OpenUpload(const Call& call);

}  // namespace ingot::http
