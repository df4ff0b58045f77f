// The file system as Ingot's LevelDBs see it, and what their errors mean.
#pragma once

#include <leveldb/env.h>
#include <leveldb/status.h>

#include <memory>

#include "absl/status/status.h"

namespace ingot::storage {

// Wraps `base`, which must outlive the result, so that:
//  - files are private to their owner;
//  - a new log's name and a renamed CURRENT are synced, which LevelDB leaves to the file system;
//  - a missing table is corruption, where LevelDB would report the key as not found;
//  - there is no LOG file, in which deleted keys would linger.
std::unique_ptr<leveldb::Env> MakeStrictEnv(leveldb::Env* base);

// DataLoss for damage, ResourceExhausted for a full disk, and Internal for other failures.
absl::Status FromLevelDb(const leveldb::Status& status);

}  // namespace ingot::storage
