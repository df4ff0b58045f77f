#include "storage/parts.h"

#include <string>
#include <utility>

#include "base/status_macros.h"
#include "storage/commit_rules.h"

namespace ingot::storage {

absl::Status ForEachPart(const Snapshot& snapshot, size_t bytes,
                         absl::FunctionRef<absl::Status(const Batch&)> take) {
  Batch part;
  size_t held = 0;
  absl::Status taken;
  const auto add = [&](absl::string_view key, absl::string_view value) {
    part.Put(std::string(key), std::string(value));
    held += key.size() + value.size();
    if (held < bytes) return true;
    held = 0;
    taken = take(std::exchange(part, {}));
    return taken.ok();
  };
  RETURN_IF_ERROR(snapshot.Scan(kLowestKey, kPastHighestKey, add));
  RETURN_IF_ERROR(taken);
  return take(part);
}

}  // namespace ingot::storage
