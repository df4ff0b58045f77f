// What the storage tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "storage/disk.h"
#include "storage/store.h"

namespace ingot::storage {

using Entries = std::map<std::string, std::string>;

inline constexpr char kPastAllKeys[] = "\xff\xff";

// Ends the test if there is no value.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

MATCHER(Succeeds, "") { return arg.ok(); }

MATCHER_P2(FailsWith, code, text, "") {
  return arg.code() == code && arg.message().find(text) != absl::string_view::npos;
}

// Commits `entries` under the next sequence.
inline absl::Status Put(Store& store, const Entries& entries) {
  Batch batch;
  for (const auto& [key, value] : entries) batch.Put(key, value);
  const uint64_t sequence = Must(store.Read())->sequence();
  return store.Commit(sequence, sequence + 1, batch);
}

inline Entries Everything(const Snapshot& snapshot) {
  Entries entries;
  const auto collect = [&](absl::string_view key, absl::string_view value) {
    return entries.emplace(key, value).second;
  };
  EXPECT_THAT(snapshot.Scan("", kPastAllKeys, collect), Succeeds());
  return entries;
}

inline Entries Everything(Store& store) { return Everything(*Must(store.Read())); }

// About 2 MB: more than a closing store leaves in its log, or than a scan caches.
inline Entries ManyEntries(char filler) {
  Entries entries;
  for (int i = 10'000; i < 15'000; ++i) entries[std::to_string(i)] = std::string(400, filler);
  return entries;
}

inline void WriteFile(const Path& path, const std::string& text) { std::ofstream(path) << text; }

// A new folder, removed on destruction.
class TempFolder {
 public:
  TempFolder() {
    std::string pattern = testing::TempDir() + "ingot-storage-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    path_ = pattern;
  }
  ~TempFolder() { Disk::Real().Remove(path_).IgnoreError(); }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace ingot::storage
