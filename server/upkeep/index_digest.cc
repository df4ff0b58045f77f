#include "server/upkeep/index_digest.h"

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "server/ledger/index_codec.h"

namespace ingot {
namespace {

uint64_t HashOfPosting(IndexKey key, uint32_t number, absl::string_view sketch) {
  return KeyHasher::Extend(KeyHasher::Extend(key, number), sketch);
}

}  // namespace

absl::StatusOr<IndexDigest> IndexDigest::Of(const Index& index) {
  Head overdue{.index_changes = UINT64_MAX};
  storage::Batch checkpoint;
  index.Store({}, /*may_checkpoint=*/true, overdue, checkpoint);
  IndexDigest digest;
  IndexChanges changes;
  for (const auto& [key, value] : checkpoint.changes) {
    RETURN_IF_ERROR(Decode(*value, changes));
    digest.Apply(changes);
  }
  return digest;
}

absl::StatusOr<IndexDigest> IndexDigest::OfStored(const storage::Snapshot& snapshot,
                                                  const Head& head) {
  IndexDigest digest;
  RETURN_IF_ERROR(ScanIndex(snapshot, head.first_index, head,
                            [&](const IndexChanges& changes) { digest.Apply(changes); }));
  return digest;
}

void IndexDigest::Apply(const IndexChanges& changes) {
  for (const auto& [key, number, sketch] : changes.removed) {
    postings_ -= HashOfPosting(key, number, sketch);
  }
  for (const auto& [key, number, sketch] : changes.added) Add(key, number, sketch);
  for (const auto& [entity, record] : changes.placed) Place(entity, record);
}

void IndexDigest::Add(IndexKey key, uint32_t number, absl::string_view sketch) {
  postings_ += HashOfPosting(key, number, sketch);
}

RecordNumber IndexDigest::Place(EntityNumber entity, RecordNumber record) {
  if (entity >= record_of_.size()) record_of_.resize(size_t{entity} + 1);
  return std::exchange(record_of_[entity], record);
}

int64_t IndexDigest::PlacedOtherwiseThan(const IndexDigest& other) const {
  const auto at = [](const std::vector<RecordNumber>& records, size_t entity) {
    return entity < records.size() ? records[entity] : 0;
  };
  int64_t count = 0;
  for (size_t entity = 0; entity < std::max(record_of_.size(), other.record_of_.size()); ++entity) {
    count += at(record_of_, entity) != at(other.record_of_, entity) ? 1 : 0;
  }
  return count;
}

}  // namespace ingot
