// What others' writes say of erased entities, in their domain or in one that references tie to it.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/erasure/footprint.h"
#include "server/hub/hub.h"

namespace ingot {

// `domain`, and those that it has or had a reference to or from.
absl::StatusOr<std::vector<std::string>> RelatedDomains(Hub& hub, const std::string& domain);

// Takes the names of `footprint`, which is of the domain `home` and has been removed there, out of
// the quarantine and the stored answers of `domain`. What waited for one of them goes in. The
// domain then owes a purge.
absl::Status RemoveMentions(Hub& hub, const std::string& domain, const std::string& home,
                            const Footprint& footprint);

}  // namespace ingot
