// For calls whose result would be wrong without every domain.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "server/cluster/node.h"
#include "server/rpc/backend.h"

namespace ingot {

// An error if this is a node of a cluster, and cannot open one of the domains.
inline absl::Status CheckNodeIsWhole(const Backend& backend) {
  if (backend.node == nullptr) return absl::OkStatus();
  const auto standing = backend.node->standing();
  if (standing->trouble.empty()) return absl::OkStatus();
  const auto& [name, why] = *standing->trouble.begin();
  return {why.code(), absl::StrCat(name, " did not open on this node: ", why.message())};
}

}  // namespace ingot
