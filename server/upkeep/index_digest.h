// An index, boiled down so that two can be compared without holding either.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "server/ledger/index.h"

namespace ingot {

// The order of the calls makes no difference, except among those that place one entity.
class IndexDigest {
 public:
  // Takes as long, and as much memory, as a checkpoint of the index.
  static absl::StatusOr<IndexDigest> Of(const Index& index);
  // Adds up the stored changes.
  static absl::StatusOr<IndexDigest> OfStored(const storage::Snapshot& snapshot, const Head& head);

  void Add(IndexKey key, uint32_t number, absl::string_view sketch = "");
  // Gives the record that it was in before, or 0.
  RecordNumber Place(EntityNumber entity, RecordNumber record);

  bool HasPostingsOf(const IndexDigest& other) const { return postings_ == other.postings_; }
  // How many entities the two have in different records.
  int64_t PlacedOtherwiseThan(const IndexDigest& other) const;

 private:
  void Apply(const IndexChanges& changes);

  uint64_t postings_ = 0;  // The sum of their hashes.
  std::vector<RecordNumber> record_of_;
};

}  // namespace ingot
