// Copying a whole hub, store by store and byte for byte: a backup, or a move to another engine.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ingot/v1/upkeep_service.pb.h"
#include "server/hub/domains.h"

namespace ingot {

absl::Status ExportStores(Domains& domains,
                          absl::FunctionRef<absl::Status(const v1::ExportStoresResponse&)> send);

// `receive` gives false at the end of the stream.
absl::Status ImportStores(Domains& domains,
                          absl::FunctionRef<absl::StatusOr<bool>(v1::ImportStoresRequest&)> receive,
                          v1::ImportStoresResponse& response);

}  // namespace ingot
