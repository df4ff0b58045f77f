// The bytes of one domain: an ordered map with snapshots and atomic, durable commits.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace ingot::storage {

// Changes that take effect together, in order. Keys are not empty and do not start with the byte
// 0 or 255: an engine keeps its own bookkeeping there.
struct Batch {
  struct Change {
    std::string key;
    std::optional<std::string> value;  // None deletes the key.
  };

  void Put(std::string key, std::string value) {
    changes.push_back({std::move(key), std::move(value)});
  }
  void Delete(std::string key) { changes.push_back({std::move(key), std::nullopt}); }

  std::vector<Change> changes;
  // Part of a longer job. Processes that follow the store go on showing what came before the job.
  bool interim = false;
};

// The store as one commit left it. Thread-safe; must not outlive its Store. Damage gives
// DataLoss, never a wrong or missing value.
class Snapshot {
 public:
  // Returns whether to go on. The views are valid during the call only.
  using Visitor = absl::FunctionRef<bool(absl::string_view key, absl::string_view value)>;

  virtual ~Snapshot() = default;

  // The sequence of the last commit, or 0 before the first.
  virtual uint64_t sequence() const = 0;

  // The value of each key, in the order asked; none where a key is absent.
  virtual absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      absl::Span<const std::string> keys) const = 0;

  // Visits the keys from `begin` up to but without `end`, in byte order.
  virtual absl::Status Scan(absl::string_view begin, absl::string_view end,
                            Visitor visit) const = 0;
};

// Thread-safe. Snapshots never wait for a commit's sync.
class Store {
 public:
  virtual ~Store() = default;

  virtual absl::StatusOr<std::shared_ptr<const Snapshot>> Read() = 0;

  // Applies `batch` whole and moves the sequence from `expected` to `next`, which is greater.
  //   OK               The batch is synced to disk.
  //   Aborted          The store is not at `expected`: another writer got in. Nothing was written.
  //   InvalidArgument  A key or `next` breaks the rules above. Nothing was written.
  //   other            Unknown: the batch may be there after reopening, whole or not at all. Until
  //                    then every commit is refused, and reads go on.
  virtual absl::Status Commit(uint64_t expected, uint64_t next, const Batch& batch) = 0;

  // Leaves no trace of deleted or overwritten values in the store's files. What it holds and its
  // sequence stay as they are, whether or not this fails. Earlier snapshots go on giving what they
  // held, or else Unavailable. Takes time in proportion to the whole store.
  virtual absl::Status Purge() = 0;
};

}  // namespace ingot::storage
