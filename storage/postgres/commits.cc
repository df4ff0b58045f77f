#include "storage/postgres/commits.h"

#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "storage/commit_rules.h"
#include "storage/key_order.h"
#include "storage/postgres/binary.h"
#include "storage/postgres/schema.h"

namespace ingot::storage::postgres {
namespace {

constexpr size_t kNonceBytes = sizeof(int64_t);

// The lag covers a snapshot that its node has yet to report. A node keeps its pins for a while
// after its lease ends, so that a long read outlasts an outage.
constexpr char kRaiseHorizons[] = R"(
  WITH forgotten AS (DELETE FROM ingot_nodes WHERE expires < now() - interval '10 minutes')
  UPDATE ingot_stores AS store
  SET horizon = greatest(horizon, least(noted, (SELECT min((pins ->> store.id::text)::bigint)
                                                FROM ingot_nodes))),
      noted = published, noted_at = now()
  WHERE draft = 0 AND noted_at <= now() - $1::bigint * interval '1 millisecond'
  RETURNING id, horizon)";

std::string ReceiptKey(uint64_t sequence) { return '\0' + Bigint(sequence); }

std::string CopyInto(int64_t store) {
  return absl::StrCat("COPY ", TableOf(store), " FROM STDIN (FORMAT binary)");
}

// Adds the last change of each key, in the order of the index, and gives the keys.
std::vector<absl::string_view> AddChanges(const Batch& batch, CopyInput& input) {
  const std::vector<size_t> order = KeyOrder(batch.changes, &Batch::Change::key);
  std::vector<absl::string_view> keys;
  for (size_t i = 0; i < order.size(); ++i) {
    const auto& [key, value] = batch.changes[order[i]];
    if (i + 1 < order.size() && batch.changes[order[i + 1]].key == key) continue;
    input.Add(key, value ? &*value : nullptr);
    keys.push_back(key);
  }
  return keys;
}

// A commit was sent again and refused, so no earlier try can land any more. OK if one has.
absl::Status Settle(Link& link, int64_t store, uint64_t sequence, const std::string& nonce,
                    const absl::Status& refusal) {
  const std::string sql = absl::StrCat(
      "SELECT horizon, (SELECT substr(value, 1, ", kNonceBytes, ") FROM ", TableOf(store),
      " WHERE key = $2::bytea) FROM ingot_stores WHERE id = $1::bigint");
  ASSIGN_OR_RETURN(const Rows found, link.Query(sql, {Bigint(store), ReceiptKey(sequence)}));
  RETURN_IF_ERROR(AwaitStandby(link));
  if (found.size() == 1 && found.Bytes(0, 1) == nonce) return absl::OkStatus();
  if (found.size() == 1 && std::cmp_less(found.Number(0, 0), sequence)) return refusal;
  return absl::UnknownError("it is too late to tell whether the commit was stored");
}

// Goes through the receipts up to `horizon`, and deletes each with what its commit superseded.
absl::Status Sweep(Database& database, int64_t store, uint64_t horizon,
                   absl::FunctionRef<bool()> go_on) {
  const std::string table = TableOf(store);
  const std::string find =
      absl::StrCat("SELECT sequence, value FROM ", table,
                   " WHERE key > $1::bytea AND key <= $2::bytea ORDER BY key LIMIT 16");
  const std::string remove = absl::StrCat("WITH receipt AS (DELETE FROM ", table,
                                          " WHERE key = $1::bytea) DELETE FROM ", table,
                                          " WHERE key = ANY($3::bytea[]) AND sequence <= $2::bigint"
                                          " AND (sequence < $2 OR value IS NULL)");
  for (uint64_t swept = 0; go_on();) {
    ASSIGN_OR_RETURN(const Rows receipts,
                     database.Query(find, {ReceiptKey(swept), ReceiptKey(horizon)}));
    if (receipts.size() == 0) break;
    for (int row = 0; row < receipts.size(); ++row) {
      swept = receipts.Number(row, 0);
      const std::string keys(receipts.Bytes(row, 1).substr(kNonceBytes));
      RETURN_IF_ERROR(database.Query(remove, {ReceiptKey(swept), Bigint(swept), keys}).status());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CommitRows(Database& database, int64_t store, int64_t epoch, uint64_t expected,
                        uint64_t next, const Batch& batch) {
  RETURN_IF_ERROR(CheckCommit(expected, expected, next, batch));
  CopyInput rows(next);
  const std::string nonce = Bigint(NewId());
  const std::string receipt = nonce + ByteaArray(AddChanges(batch, rows));
  rows.Add(ReceiptKey(next), &receipt);
  const std::string input = std::move(rows).Finish();
  const std::string sql =
      absl::StrCat(CopyInto(store), "; SELECT ingot_advance(", store, ", ", epoch, ", ", expected,
                   ", ", next, ", ", batch.interim ? "true" : "false", ")");
  int tries = 0;
  absl::Status status = database.Run([&](Link& link) {
    absl::Status sent = link.Script(sql, input).status();
    return ++tries > 1 && absl::IsAborted(sent) ? Settle(link, store, next, nonce, sent) : sent;
  });
  // Another error of a later try says nothing of the first.
  if (tries <= 1 || status.ok() || absl::IsAborted(status)) return status;
  return absl::UnavailableError(status.message());
}

absl::Status FillRows(Database& database, int64_t store, uint64_t sequence, const Batch& part) {
  RETURN_IF_ERROR(CheckKeys(part));
  CopyInput rows(sequence);
  const std::string keys = ByteaArray(AddChanges(part, rows));
  const std::string input = std::move(rows).Finish();
  return database.Try([&](Link& link) -> absl::Status {
    const std::string remove =
        absl::StrCat("DELETE FROM ", TableOf(store), " WHERE key = ANY($1::bytea[])");
    RETURN_IF_ERROR(link.Query(remove, {keys}).status());
    return link.Script(CopyInto(store), input).status();
  });
}

absl::Status PurgeRows(Database& database, int64_t store) {
  ASSIGN_OR_RETURN(
      const Rows raised,
      database.Query(
          "UPDATE ingot_stores SET horizon = published WHERE id = $1::bigint RETURNING horizon",
          {Bigint(store)}));
  if (raised.size() == 0) return absl::DataLossError("the store is gone from the database");
  return Sweep(database, store, raised.Number(0, 0), [] { return true; });
}

absl::Status CollectRows(Database& database, absl::Duration lag, absl::FunctionRef<bool()> go_on) {
  ASSIGN_OR_RETURN(const Rows raised,
                   database.Query(kRaiseHorizons, {Bigint(absl::ToInt64Milliseconds(lag))}));
  for (int row = 0; row < raised.size(); ++row) {
    RETURN_IF_ERROR(Sweep(database, raised.Number(row, 0), raised.Number(row, 1), go_on));
  }
  return absl::OkStatus();
}

int64_t NewId() {
  std::random_device device;
  return std::uniform_int_distribution<int64_t>(1)(device);
}

}  // namespace ingot::storage::postgres
