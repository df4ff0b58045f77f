// A commit that is complete, and on its way to the store. The writer goes on with the next one
// meanwhile, and reads this one as if it were there.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "storage/store.h"

namespace ingot {

// Thread-safe.
class SealedCommit final : public storage::Snapshot {
 public:
  // No key is in `batch` twice.
  SealedCommit(std::shared_ptr<const storage::Snapshot> before, uint64_t sequence,
               storage::Batch batch);

  uint64_t sequence() const override { return sequence_; }
  absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      absl::Span<const std::string> keys) const override;
  // Waits for WriteTo, since writes seldom scan.
  absl::Status Scan(absl::string_view begin, absl::string_view end, Visitor visit) const override;

  // Commits, and gives the store as it then is. Either of these is called, once.
  absl::StatusOr<std::shared_ptr<const storage::Snapshot>> WriteTo(storage::Store& store);
  absl::Status Abandon(absl::Status why);

 private:
  const std::shared_ptr<const storage::Snapshot> before_;
  const uint64_t sequence_;
  const storage::Batch batch_;
  absl::flat_hash_map<absl::string_view, const std::optional<std::string>*> by_key_;
  absl::Notification written_;
  absl::StatusOr<std::shared_ptr<const storage::Snapshot>> after_;
};

}  // namespace ingot
