#include "storage/postgres/snapshot.h"

#include <algorithm>
#include <deque>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "absl/synchronization/mutex.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "storage/commit_rules.h"
#include "storage/postgres/binary.h"
#include "storage/postgres/schema.h"

namespace ingot::storage::postgres {
namespace {

constexpr char kGet[] = R"(
  SELECT place, (SELECT value FROM {table} WHERE key = asked AND sequence <= $2::bigint
                 ORDER BY sequence DESC LIMIT 1)
  FROM unnest($3::bytea[]) WITH ORDINALITY AS keys (asked, place)
  WHERE ingot_readable($1, $2))";

// Up to $5 keys, and none that starts past $6 bytes.
constexpr char kScan[] = R"(
  SELECT key, value FROM (
    SELECT key, value, sum(octet_length(value)) OVER (
      ORDER BY key ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS start
    FROM (SELECT DISTINCT ON (key) key, value FROM {table}
          WHERE key >= $3::bytea AND key < $4::bytea AND sequence <= $2::bigint
          ORDER BY key, sequence DESC LIMIT $5::bigint) AS latest) AS measured
  WHERE coalesce(start, 0) < $6::bigint AND ingot_readable($1, $2)
  ORDER BY key)";

// Many scans want one value only, so chunks start at that and grow.
constexpr size_t kChunkGrowth = 8;
constexpr size_t kChunkKeys = 4096;
constexpr size_t kChunkBytes = 2 * limits::kMiB;

// A job that gets key after key in order would wait for a round trip each time. Once it has done
// so within a group of keys, which differ in their last byte only, the rest are read at once.
constexpr int kRunBeforeReadingAhead = 4;

struct Ahead {
  std::string first;  // The keys from this one on,
  std::string end;    // up to but without this.
  absl::flat_hash_map<std::string, std::string> values;
};

// What a scan that stopped at its first value found. Histories ask for the same blocks of the log
// over and over.
struct Found {
  size_t bytes() const { return sizeof(Found) + value.size(); }

  std::string begin;
  std::string key;
  std::string value;
};
constexpr size_t kFoundBytes = 64 * limits::kMiB;

absl::string_view GroupOf(absl::string_view key) { return key.substr(0, key.size() - 1); }

std::string KeyAfter(const Rows& rows) {
  return std::string(rows.Bytes(rows.size() - 1, 0)) + '\0';
}

class TableSnapshot final : public Snapshot {
 public:
  TableSnapshot(Database& database, int64_t store, uint64_t sequence)
      : database_(database), store_(store), sequence_(sequence) {
    database_.Pin(store_, sequence_);
  }
  ~TableSnapshot() override { database_.Unpin(store_, sequence_); }

  uint64_t sequence() const override { return sequence_; }

  absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      absl::Span<const std::string> keys) const override {
    std::vector<std::optional<std::string>> values(keys.size());
    if (keys.empty()) return values;
    if (keys.size() == 1) {
      ASSIGN_OR_RETURN(const std::shared_ptr<const Ahead> ahead, ReadAhead(keys[0]));
      if (ahead != nullptr) {
        const auto found = ahead->values.find(keys[0]);
        if (found != ahead->values.end()) values[0] = found->second;
        return values;
      }
    }
    ASSIGN_OR_RETURN(const Rows rows,
                     Read(kGet, {Bigint(store_), Bigint(sequence_), ByteaArray(keys)}));
    for (int row = 0; row < rows.size(); ++row) {
      if (!rows.IsNull(row, 1)) values[rows.Number(row, 0) - 1].emplace(rows.Bytes(row, 1));
    }
    return values;
  }

  absl::Status Scan(absl::string_view begin, absl::string_view end, Visitor visit) const override {
    std::string next(std::max(begin, kLowestKey));
    size_t most = 1;
    if (const std::shared_ptr<const Found> first = Recall(next); first && first->key < end) {
      if (!visit(first->key, first->value)) return absl::OkStatus();
      next = first->key + '\0';
      most = kChunkGrowth;
    }
    for (bool is_first = most == 1;; is_first = false) {
      ASSIGN_OR_RETURN(const Rows rows, ReadChunk(next, end, most));
      size_t bytes = 0;
      for (int row = 0; row < rows.size(); ++row) {
        if (rows.IsNull(row, 1)) continue;
        if (!visit(rows.Bytes(row, 0), rows.Bytes(row, 1))) {
          if (is_first)
            Remember({next, std::string(rows.Bytes(0, 0)), std::string(rows.Bytes(0, 1))});
          return absl::OkStatus();
        }
        bytes += rows.Bytes(row, 1).size();
      }
      const size_t count = rows.size();
      if (count < most && bytes < kChunkBytes) return absl::OkStatus();
      next = KeyAfter(rows);
      most = count < most ? count : std::min(most * kChunkGrowth, kChunkKeys);
    }
  }

 private:
  std::shared_ptr<const Found> Recall(const std::string& begin) const {
    const absl::MutexLock lock(&mutex_);
    const auto found = found_.lower_bound(begin);
    return found != found_.end() && found->second->begin <= begin ? found->second : nullptr;
  }

  void Remember(Found found) const {
    const auto kept = std::make_shared<const Found>(std::move(found));
    const absl::MutexLock lock(&mutex_);
    const auto [place, is_new] = found_.insert_or_assign(kept->key, kept);
    if (!is_new) return;
    oldest_first_.push_back(place);
    for (found_bytes_ += kept->bytes(); found_bytes_ > kFoundBytes; oldest_first_.pop_front()) {
      found_bytes_ -= oldest_first_.front()->second->bytes();
      found_.erase(oldest_first_.front());
    }
  }

  // Null unless `key` is part of a run.
  absl::StatusOr<std::shared_ptr<const Ahead>> ReadAhead(const std::string& key) const {
    {
      const absl::MutexLock lock(&mutex_);
      if (ahead_ != nullptr && ahead_->first <= key && key < ahead_->end) return ahead_;
      run_ = key > last_key_ && GroupOf(key) == GroupOf(last_key_) ? run_ + 1 : 0;
      last_key_ = key;
      if (run_ < kRunBeforeReadingAhead) return nullptr;
    }
    const auto ahead = std::make_shared<Ahead>(Ahead{key, std::string(GroupOf(key)) + "\xff\x01"});
    if (key >= ahead->end) return nullptr;
    constexpr size_t kGroupKeys = 256;
    ASSIGN_OR_RETURN(const Rows rows, ReadChunk(key, ahead->end, kGroupKeys));
    for (int row = 0; row < rows.size(); ++row) {
      if (!rows.IsNull(row, 1)) ahead->values.emplace(rows.Bytes(row, 0), rows.Bytes(row, 1));
    }
    // The chunk may have been cut short.
    if (rows.size() > 0) ahead->end = KeyAfter(rows);
    const absl::MutexLock lock(&mutex_);
    return ahead_ = ahead;
  }

  absl::StatusOr<Rows> ReadChunk(const std::string& first, absl::string_view end,
                                 size_t most) const {
    return Read(kScan, {Bigint(store_), Bigint(sequence_), first, std::string(end), Bigint(most),
                        Bigint(kChunkBytes)});
  }

  absl::StatusOr<Rows> Read(absl::string_view sql, absl::Span<const std::string> parameters) const {
    absl::StatusOr<Rows> rows =
        database_.Query(absl::StrReplaceAll(sql, {{"{table}", TableOf(store_)}}), parameters);
    if (absl::IsOutOfRange(rows.status())) return absl::UnavailableError(rows.status().message());
    return rows;
  }

  Database& database_;
  const int64_t store_;
  const uint64_t sequence_;
  mutable absl::Mutex mutex_;  // Guards the rest.
  mutable std::string last_key_;
  mutable int run_ = 0;
  mutable std::map<std::string, std::shared_ptr<const Found>> found_;  // By key.
  mutable std::deque<decltype(found_)::iterator> oldest_first_;
  mutable size_t found_bytes_ = 0;
  mutable std::shared_ptr<const Ahead> ahead_;
};

}  // namespace

std::shared_ptr<const Snapshot> SnapshotAt(Database& database, int64_t store, uint64_t sequence) {
  return std::make_shared<TableSnapshot>(database, store, sequence);
}

}  // namespace ingot::storage::postgres
