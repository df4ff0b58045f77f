// The answered batches of a dry run or a full load. A hub knows of those only as long as their
// stream lasts, so after a failover the new stream must hear them all again.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "client/connection/connection.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::files {

// It keeps them in a nameless temporary file, since the input may be a pipe. Not thread-safe.
class Transcript {
 public:
  Transcript();

  // A load that meets no failover needs none of this, so only Replay reports a failure.
  void Keep(const v1::IncorporateStreamRequest& batch);

  // Sends each batch, and drops its answer. Under its request id, none takes effect again.
  absl::Status Replay(client::Stream& stream);

 private:
  void NoteFailure();

  const absl::Time start_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::vector<size_t> sizes_;  // Of the batches.
  absl::Status failure_;
};

}  // namespace ingot::files
