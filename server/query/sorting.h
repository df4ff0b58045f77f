// A query's `order_by`.
#pragma once

#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/hub/mask.h"
#include "server/query/selection.h"

namespace ingot {

// Its schema must outlive it.
class Sorting {
 public:
  // Such as "tier, name desc".
  static absl::StatusOr<Sorting> Parse(const Schema& schema, const Mask& mask,
                                       absl::string_view text);

  bool empty() const { return keys_.empty(); }

  // The first `most` of the selected records. Those with no value come last, and ties oldest first.
  absl::StatusOr<std::vector<RecordNumber>> Sort(const Selection& selection, size_t most) const;

 private:
  struct Key {
    Subject subject;
    bool descending = false;
  };
  struct Row {
    RecordNumber number = 0;
    absl::InlinedVector<std::string, 1> values;  // One for each key.
  };

  explicit Sorting(const Schema& schema) : schema_(&schema) {}

  Row RowOf(const Record& record) const;
  bool Precedes(const Row& a, const Row& b) const;

  const Schema* schema_;
  std::vector<Key> keys_;
};

}  // namespace ingot
