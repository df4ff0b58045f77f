// The LevelDB engine: a Store in a folder.
#pragma once

#include <leveldb/cache.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>
#include <leveldb/options.h>

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "storage/files.h"
#include "storage/store.h"

namespace ingot::storage {

// Holds what all of a hub's LevelDBs share, and must outlive them.
class LevelDbEngine {
 public:
  // LevelDB does its I/O through `env`, which must outlive this.
  explicit LevelDbEngine(leveldb::Env* env);

  // Makes an empty, durable store in `folder`, which is empty. A failure may leave part of one.
  absl::Status Create(const Path& folder) const;

  // Never creates: LevelDB would take a folder that lost CURRENT for new, and delete its tables.
  absl::StatusOr<std::unique_ptr<Store>> Open(const Path& folder) const;

 private:
  leveldb::Options Options() const;

  std::unique_ptr<leveldb::Env> env_;
  std::unique_ptr<leveldb::Cache> block_cache_;
  std::unique_ptr<const leveldb::FilterPolicy> bloom_filter_;
};

}  // namespace ingot::storage
