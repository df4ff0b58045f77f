// The stores of a hub in PostgreSQL.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "storage/catalog.h"
#include "storage/postgres/database.h"

namespace ingot::storage::postgres {

// The stores that it opens have no owner: any process may commit to one, until a node is given it,
// and Read gives its latest state. `database` must outlive the catalog. Thread-safe.
std::unique_ptr<Catalog> MakeCatalog(Database& database);

// A store that one node owns and the others follow. It asks nobody where it stands: it is told,
// and moves on with its own commits. One that is fenced off gives Unavailable, so that the caller
// tries the new owner.
class LeasedStore final : public Store {
 public:
  LeasedStore(Database& database, int64_t id, uint64_t sequence)
      : database_(database), id_(id), sequence_(sequence) {}

  void MoveTo(uint64_t sequence) { sequence_ = sequence; }
  void WriteIn(int64_t epoch) { epoch_ = epoch; }

  absl::StatusOr<std::shared_ptr<const Snapshot>> Read() override;
  absl::Status Commit(uint64_t expected, uint64_t next, const Batch& batch) override;
  absl::Status Purge() override;

 private:
  Database& database_;
  const int64_t id_;
  std::atomic<uint64_t> sequence_;
  std::atomic<int64_t> epoch_ = -1;
};

}  // namespace ingot::storage::postgres
