#include "storage/postgres/snapshot.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_replace.h"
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
    ASSIGN_OR_RETURN(const Rows rows,
                     Read(kGet, {Bigint(store_), Bigint(sequence_), ByteaArray(keys)}));
    for (int row = 0; row < rows.size(); ++row) {
      if (!rows.IsNull(row, 1)) values[rows.Number(row, 0) - 1].emplace(rows.Bytes(row, 1));
    }
    return values;
  }

  absl::Status Scan(absl::string_view begin, absl::string_view end, Visitor visit) const override {
    std::string next(std::max(begin, kLowestKey));
    for (size_t most = 1;;) {
      ASSIGN_OR_RETURN(const Rows rows,
                       Read(kScan, {Bigint(store_), Bigint(sequence_), next, std::string(end),
                                    Bigint(most), Bigint(kChunkBytes)}));
      size_t bytes = 0;
      for (int row = 0; row < rows.size(); ++row) {
        if (rows.IsNull(row, 1)) continue;
        if (!visit(rows.Bytes(row, 0), rows.Bytes(row, 1))) return absl::OkStatus();
        bytes += rows.Bytes(row, 1).size();
      }
      const size_t count = rows.size();
      if (count < most && bytes < kChunkBytes) return absl::OkStatus();
      next = std::string(rows.Bytes(rows.size() - 1, 0)) + '\0';
      most = count < most ? count : std::min(most * kChunkGrowth, kChunkKeys);
    }
  }

 private:
  absl::StatusOr<Rows> Read(absl::string_view sql, absl::Span<const std::string> parameters) const {
    absl::StatusOr<Rows> rows =
        database_.Query(absl::StrReplaceAll(sql, {{"{table}", TableOf(store_)}}), parameters);
    if (absl::IsOutOfRange(rows.status())) return absl::UnavailableError(rows.status().message());
    return rows;
  }

  Database& database_;
  const int64_t store_;
  const uint64_t sequence_;
};

}  // namespace

std::shared_ptr<const Snapshot> SnapshotAt(Database& database, int64_t store, uint64_t sequence) {
  return std::make_shared<TableSnapshot>(database, store, sequence);
}

}  // namespace ingot::storage::postgres
