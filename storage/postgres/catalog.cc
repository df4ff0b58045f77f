#include "storage/postgres/catalog.h"

#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "storage/commit_rules.h"
#include "storage/postgres/binary.h"
#include "storage/postgres/commits.h"
#include "storage/postgres/schema.h"
#include "storage/postgres/snapshot.h"

namespace ingot::storage::postgres {
namespace {

constexpr char kDropDraft[] = "SELECT ingot_drop_draft($1)";

absl::StatusOr<int64_t> CreateStore(Database& database, const std::string& name, int64_t draft,
                                    uint64_t sequence) {
  ASSIGN_OR_RETURN(const Rows made, database.Query("SELECT ingot_create($1, $2, $3)",
                                                   {name, Bigint(draft), Bigint(sequence)}));
  return made.Number(0, 0);
}

class UnownedStore final : public Store {
 public:
  UnownedStore(Database& database, int64_t id) : database_(database), id_(id) {}

  absl::StatusOr<std::shared_ptr<const Snapshot>> Read() override {
    uint64_t sequence = 0;
    RETURN_IF_ERROR(database_.Run([&](Link& link) -> absl::Status {
      ASSIGN_OR_RETURN(
          const Rows row,
          link.Query("SELECT sequence FROM ingot_stores WHERE id = $1::bigint", {Bigint(id_)}));
      if (row.size() == 0) return absl::DataLossError("the store is gone from the database");
      sequence = row.Number(0, 0);
      return sequence == replicated_ ? absl::OkStatus() : AwaitStandby(link);
    }));
    replicated_ = sequence;
    return SnapshotAt(database_, id_, sequence);
  }

  absl::Status Commit(uint64_t expected, uint64_t next, const Batch& batch) override {
    RETURN_IF_ERROR(CommitRows(database_, id_, /*epoch=*/0, expected, next, batch));
    replicated_ = next;
    return absl::OkStatus();
  }

  absl::Status Purge() override { return PurgeRows(database_, id_); }

 private:
  Database& database_;
  const int64_t id_;
  std::atomic<uint64_t> replicated_ = 0;  // A sequence that no promotion can lose.
};

class TableDraft final : public Draft {
 public:
  explicit TableDraft(Database& database) : database_(database) {}
  // If this fails, the next draft clears up.
  ~TableDraft() override { database_.Query(kDropDraft, {Bigint(id_)}).IgnoreError(); }

  absl::Status Begin(const std::string& domain, uint64_t sequence) override {
    if (!names_.insert(domain).second) return BegunTwice(domain);
    if (sequence > INT64_MAX) return absl::InvalidArgumentError("the sequence is too large");
    sequence_ = sequence;
    ASSIGN_OR_RETURN(store_, CreateStore(database_, domain, id_, sequence));
    return absl::OkStatus();
  }

  absl::Status Add(const Batch& part) override {
    if (store_ == 0) return NothingBegun();
    return FillRows(database_, store_, sequence_, part);
  }

  // It counts its stores, since another process's draft may have dropped some.
  absl::Status Adopt() override {
    const std::string sql = absl::StrCat(
        "LOCK ingot_stores IN SHARE ROW EXCLUSIVE MODE; UPDATE ingot_stores SET draft = 0"
        " WHERE draft = ",
        id_, " AND NOT EXISTS (SELECT FROM ingot_stores WHERE draft = 0)",
        " AND (SELECT count(*) FROM ingot_stores WHERE draft = ", id_, ") = ", names_.size(),
        " RETURNING id");
    return database_.Try([&](Link& link) -> absl::Status {
      ASSIGN_OR_RETURN(const int adopted, link.Script(sql));
      return adopted == std::ssize(names_) ? absl::OkStatus() : CatalogNotEmpty();
    });
  }

 private:
  Database& database_;
  const int64_t id_ = NewId();
  std::set<std::string> names_;
  int64_t store_ = 0;
  uint64_t sequence_ = 0;
};

class TableCatalog final : public Catalog {
 public:
  explicit TableCatalog(Database& database) : database_(database) {}

  absl::StatusOr<std::vector<std::string>> List() override {
    ASSIGN_OR_RETURN(const Rows rows,
                     database_.Query("SELECT name FROM ingot_stores WHERE draft = 0"
                                     " ORDER BY name COLLATE \"C\""));
    std::vector<std::string> names(rows.size());
    for (int row = 0; row < rows.size(); ++row) names[row] = std::string(rows.Bytes(row, 0));
    return names;
  }

  absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& domain) override {
    ASSIGN_OR_RETURN(const int64_t id, CreateStore(database_, domain, /*draft=*/0, 0));
    return std::make_unique<UnownedStore>(database_, id);
  }

  absl::StatusOr<std::unique_ptr<Draft>> StartDraft() override {
    ASSIGN_OR_RETURN(const std::vector<std::string> names, List());
    if (!names.empty()) return CatalogNotEmpty();
    RETURN_IF_ERROR(database_.Query(kDropDraft, {Bigint(0)}).status());
    return std::make_unique<TableDraft>(database_);
  }

 private:
  Database& database_;
};

}  // namespace

std::unique_ptr<Catalog> MakeCatalog(Database& database) {
  return std::make_unique<TableCatalog>(database);
}

absl::StatusOr<std::shared_ptr<const Snapshot>> LeasedStore::Read() {
  return SnapshotAt(database_, id_, sequence_);
}

absl::Status LeasedStore::Commit(uint64_t expected, uint64_t next, const Batch& batch) {
  absl::Status status = CommitRows(database_, id_, epoch_, expected, next, batch);
  if (status.ok()) sequence_ = next;
  if (!absl::IsAborted(status)) return status;
  return absl::UnavailableError("another node has taken over the domain; try again");
}

absl::Status LeasedStore::Purge() { return PurgeRows(database_, id_); }

}  // namespace ingot::storage::postgres
