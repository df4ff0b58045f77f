// The path and the query of a request. cpp-httplib decodes a path before it is split, which would
// lose an id's `/`, and cuts a parameter at a second `=`, which would spoil a filter.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ingot::http {

using Parameters = std::map<std::string, std::string>;

// All of its text is decoded, and is UTF-8.
struct Target {
  std::vector<std::string> segments;
  Parameters query;
};

// Fails on a bad escape or a repeated parameter.
absl::StatusOr<Target> ParseTarget(absl::string_view text);

// What stands for each `{name}` of a pattern such as `/v1/domains/{domain}`, if the path fits it.
std::optional<Parameters> MatchPath(absl::string_view pattern, const Target& target);

}  // namespace ingot::http
