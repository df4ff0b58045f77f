// An ordered index in memory, from the values of one field or from all words, to records.
//
// The writer knows nothing of it: it is built from a snapshot on first use, and takes in the log
// before each look-up. Nothing is taken out, so it answers for every moment since it was built, and
// a hit is only a hint. It is built afresh once the log has given it as much as the snapshot did.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/synchronization/mutex.h"
#include "server/hub/past.h"
#include "server/query/terms.h"

namespace ingot {

// The records that may be wanted, or none if only a scan can tell.
using Hints = std::optional<std::vector<RecordNumber>>;

// Thread-safe.
class TermIndex {
 public:
  static constexpr FieldNumber kWords = 0;  // No field has this number.

  enum class Reach { kWhole, kPrefix };

  explicit TermIndex(FieldNumber field) : field_(field) {}

  // In no order, and with repeats. None if there are over `most`, or `vantage` is older than the
  // index or has another model.
  absl::StatusOr<Hints> Find(const Transaction& txn, const Vantage& vantage, absl::string_view term,
                             Reach reach, size_t most);

 private:
  using Holders = absl::InlinedVector<RecordNumber, 4>;

  absl::Status Refresh(const Transaction& txn) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Build(const Transaction& txn) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  template <class Map>
  void File(const Schema& schema, const Golden& golden, RecordNumber record, Map& holders) const;

  const FieldNumber field_;
  absl::Mutex mutex_;
  absl::btree_map<std::string, Holders> holders_ ABSL_GUARDED_BY(mutex_);
  int64_t model_version_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t rewrites_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t built_at_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t sequence_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace ingot
