#include "server/ledger/index.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "base/status_macros.h"
#include "server/ledger/index_codec.h"
#include "server/ledger/keys.h"

namespace ingot {

namespace {

// Reading a stored value takes about as long as applying this many changes.
constexpr size_t kChangesPerValue = 4;
constexpr size_t kLeastChangesPerCheckpoint = 10'000;
constexpr size_t kChangesPerCheckpointValue = 10'000;

void Append(const IndexChanges& changes, Head& head, storage::Batch& batch) {
  if (changes.size() == 0) return;
  batch.Put(StoreKey(Table::kIndex, head.next_index++), Encode(changes));
  head.index_changes += changes.size() + kChangesPerValue;
}

}  // namespace

absl::Status Index::Load(const storage::Snapshot& snapshot, const Head& head) {
  if (loaded_) return absl::OkStatus();
  const absl::MutexLock lock(&loading_);
  if (loaded_ || !load_failure_.ok()) return load_failure_;
  absl::Status status = Reload(snapshot, head);
  loaded_ = status.ok();
  if (absl::IsDataLoss(status)) load_failure_ = status;
  return status;
}

absl::Status Index::Follow(const Head& before, const storage::Snapshot& snapshot,
                           const Head& head) {
  // A checkpoint has taken the place of the changes that would lead here.
  if (head.first_index != before.first_index) return Reload(snapshot, head);
  if (head.next_index == before.next_index) return absl::OkStatus();
  return Replay(snapshot, before.next_index, head);
}

absl::Status Index::Reload(const storage::Snapshot& snapshot, const Head& head) {
  Index fresh;
  RETURN_IF_ERROR(fresh.Replay(snapshot, head.first_index, head));
  const absl::MutexLock theirs(&fresh.mutex_);
  const absl::MutexLock ours(&mutex_);
  std::swap(postings_, fresh.postings_);
  record_of_.reserve(fresh.record_of_.size());
  for (EntityNumber entity = 1; entity < fresh.record_of_.size(); ++entity) {
    if (entity >= record_of_.size() || record_of_[entity] != fresh.record_of_[entity]) {
      Place(entity, fresh.record_of_[entity]);
    }
  }
  return absl::OkStatus();
}

absl::Status Index::Replay(const storage::Snapshot& snapshot, uint64_t first, const Head& head) {
  return ScanIndex(snapshot, first, head, [this](const IndexChanges& changes) { Apply(changes); });
}

size_t Index::Count(IndexKey key) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return postings_.Count(key);
}

void Index::Visit(IndexKey key, Postings::Visitor visit) const {
  const absl::ReaderMutexLock lock(&mutex_);
  postings_.Visit(key, visit);
}

RecordNumber Index::RecordOf(EntityNumber entity) const {
  const absl::ReaderMutexLock lock(&mutex_);
  return entity < record_of_.size() ? record_of_[entity] : 0;
}

std::vector<RecordNumber> Index::EarlierRecordsOf(EntityNumber entity) const {
  std::vector<RecordNumber> records;
  const absl::ReaderMutexLock lock(&mutex_);
  left_.Visit(KeyHasher::Extend(0, entity),
              [&](RecordNumber record, absl::string_view) { records.push_back(record); });
  return records;
}

void Index::Store(const IndexChanges& changes, bool may_checkpoint, Head& head,
                  storage::Batch& batch) const {
  if (!loaded_) return;
  const absl::ReaderMutexLock lock(&mutex_);
  if (may_checkpoint && head.index_changes > 2 * (postings_.size() + record_of_.size()) +
                                                 kLeastChangesPerCheckpoint) {
    Checkpoint(head, batch);
  }
  Append(changes, head, batch);
}

void Index::Checkpoint(Head& head, storage::Batch& batch) const {
  while (head.first_index < head.next_index)
    batch.Delete(StoreKey(Table::kIndex, head.first_index++));
  head.index_changes = 0;
  IndexChanges part;
  const auto append_if_full = [&] {
    if (part.size() == kChangesPerCheckpointValue) Append(std::exchange(part, {}), head, batch);
  };
  postings_.VisitAll([&](IndexKey key, uint32_t number, absl::string_view sketch) {
    part.added.push_back({key, number, std::string(sketch)});
    append_if_full();
  });
  for (EntityNumber entity = 1; entity < record_of_.size(); ++entity) {
    part.placed.push_back({entity, record_of_[entity]});
    append_if_full();
  }
  Append(part, head, batch);
}

void Index::Apply(const IndexChanges& changes) {
  constexpr size_t kLookAhead = 8;  // Nearly every key misses the processor's cache.
  const absl::MutexLock lock(&mutex_);
  for (const auto& [key, number, sketch] : changes.removed) postings_.Remove(key, number, sketch);
  for (size_t i = 0; i < changes.added.size(); ++i) {
    if (i + kLookAhead < changes.added.size())
      postings_.Prefetch(changes.added[i + kLookAhead].key);
    postings_.Add(changes.added[i].key, changes.added[i].number, changes.added[i].sketch);
  }
  for (const auto& [entity, record] : changes.placed) Place(entity, record);
}

void Index::Place(EntityNumber entity, RecordNumber record) {
  if (entity >= record_of_.size()) record_of_.resize(entity + 1);
  const RecordNumber before = std::exchange(record_of_[entity], record);
  if (before != 0 && loaded_) left_.Add(KeyHasher::Extend(0, entity), before, "");
}

void IndexOverlay::Add(IndexKey key, uint32_t number, absl::string_view sketch) {
  if (!removed_.Remove(key, number, sketch)) added_.Add(key, number, sketch);
}

void IndexOverlay::Remove(IndexKey key, uint32_t number, absl::string_view sketch) {
  if (!added_.Remove(key, number, sketch)) removed_.Add(key, number, sketch);
}

void IndexOverlay::Refile(uint32_t number, const std::vector<Posting>& before,
                          const std::vector<Posting>& after) {
  for (const Posting& each : before) {
    if (!absl::c_binary_search(after, each)) Remove(each.key, number, each.sketch);
  }
  for (const Posting& each : after) {
    if (!absl::c_binary_search(before, each)) Add(each.key, number, each.sketch);
  }
}

size_t IndexOverlay::Count(IndexKey key) const {
  const size_t filed = base_.Count(key) + added_.Count(key);
  return filed - std::min(filed, removed_.Count(key));
}

void IndexOverlay::Visit(IndexKey key, Postings::Visitor visit) const {
  absl::flat_hash_set<std::pair<uint32_t, absl::string_view>> gone;
  removed_.Visit(key,
                 [&](uint32_t number, absl::string_view sketch) { gone.emplace(number, sketch); });
  base_.Visit(key, [&](uint32_t number, absl::string_view sketch) {
    if (gone.empty() || !gone.contains({number, sketch})) visit(number, sketch);
  });
  added_.Visit(key, visit);
}

IndexOverlay::Numbers IndexOverlay::Find(IndexKey key) const {
  Numbers numbers;
  Visit(key, [&](uint32_t number, absl::string_view) { numbers.push_back(number); });
  absl::c_sort(numbers);
  return numbers;
}

RecordNumber IndexOverlay::RecordOf(EntityNumber entity) const {
  const auto found = placed_.find(entity);
  return found == placed_.end() ? base_.RecordOf(entity) : found->second;
}

IndexChanges IndexOverlay::TakeChanges() {
  const auto take = [](Postings& postings, std::vector<IndexChanges::Filed>& out) {
    out.reserve(postings.size());
    postings.VisitAll([&](IndexKey key, uint32_t number, absl::string_view sketch) {
      out.push_back({key, number, std::string(sketch)});
    });
    postings = {};
  };
  IndexChanges changes;
  take(removed_, changes.removed);
  take(added_, changes.added);
  for (const auto& [entity, record] : std::exchange(placed_, {})) {
    changes.placed.push_back({entity, record});
  }
  return changes;
}

}  // namespace ingot
