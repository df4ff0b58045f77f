#include "client/files/default_source.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/formats/characters.h"
#include "client/formats/input.h"

namespace ingot::files {

absl::StatusOr<std::string> DefaultSource(const std::string& named, const v1::Model& model) {
  std::vector<std::string> known;
  for (const v1::Source& source : model.sources()) known.push_back(source.name());
  if (named.empty()) return known.size() == 1 ? known.front() : "";
  if (absl::c_linear_search(known, named)) return named;
  return absl::InvalidArgumentError(absl::StrCat(model.domain(), " has no source ",
                                                 formats::Quoted(named), "; its sources are ",
                                                 absl::StrJoin(known, ", ")));
}

absl::Status CheckHasSource(absl::string_view file, const v1::Entity& first) {
  if (!first.source().empty() || first.has_unreadable()) return absl::OkStatus();
  return formats::ErrorAt(file, first.line(),
                          "the entity has no _source; name its source with --source");
}

}  // namespace ingot::files
