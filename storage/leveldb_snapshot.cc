#include "storage/leveldb_snapshot.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "storage/commit_rules.h"
#include "storage/key_order.h"

namespace ingot::storage {
namespace {

// A scan adds to the block cache only until it has read this much, so that a seek is cached and an
// export evicts nothing.
constexpr size_t kCachedScanBytes = 64 * limits::kKiB;

absl::string_view View(const leveldb::Slice& slice) { return {slice.data(), slice.size()}; }

class LevelDbSnapshot final : public Snapshot {
 public:
  explicit LevelDbSnapshot(std::shared_ptr<const Generation> generation)
      : generation_(std::move(generation)),
        db_(generation_->db()),
        sequence_(generation_->sequence()) {
    options_.verify_checksums = true;
    options_.snapshot = db_.GetSnapshot();
  }

  ~LevelDbSnapshot() override { db_.ReleaseSnapshot(options_.snapshot); }

  uint64_t sequence() const override { return sequence_; }

  absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      absl::Span<const std::string> keys) const override {
    std::vector<std::optional<std::string>> values(keys.size());
    for (const size_t i : KeyOrder(keys)) {
      const leveldb::Status status = db_.Get(options_, keys[i], &values[i].emplace());
      if (status.IsNotFound()) {
        values[i].reset();
      } else if (!status.ok()) {
        return generation_->Explain(status);
      }
    }
    return values;
  }

  absl::Status Scan(absl::string_view begin, absl::string_view end, Visitor visit) const override {
    leveldb::ReadOptions options = options_;
    std::unique_ptr<leveldb::Iterator> cursor = Seek(options, std::max(begin, kLowestKey));
    size_t bytes = 0;
    // An iterator steps over a bad block, and would then show the older values that the block hid.
    // So its status is checked before every key, not just at the end.
    while (cursor->status().ok() && cursor->Valid() && View(cursor->key()) < end) {
      if (options.fill_cache && bytes > kCachedScanBytes) {
        options.fill_cache = false;
        cursor = Seek(options, View(cursor->key()));
        continue;
      }
      if (!visit(View(cursor->key()), View(cursor->value()))) break;
      bytes += cursor->key().size() + cursor->value().size();
      cursor->Next();
    }
    return generation_->Explain(cursor->status());
  }

 private:
  std::unique_ptr<leveldb::Iterator> Seek(const leveldb::ReadOptions& options,
                                          absl::string_view key) const {
    std::unique_ptr<leveldb::Iterator> cursor(db_.NewIterator(options));
    cursor->Seek({key.data(), key.size()});
    return cursor;
  }

  const std::shared_ptr<const Generation> generation_;
  leveldb::DB& db_;
  const uint64_t sequence_;
  leveldb::ReadOptions options_;
};

}  // namespace

std::shared_ptr<const Snapshot> TakeSnapshot(std::shared_ptr<const Generation> generation) {
  return std::make_shared<const LevelDbSnapshot>(std::move(generation));
}

}  // namespace ingot::storage
