// The in-memory engine. Each key keeps the versions that snapshots still need, so taking a snapshot
// copies nothing.
#include <functional>
#include <iterator>
#include <map>
#include <set>

#include "absl/synchronization/mutex.h"
#include "base/status_macros.h"
#include "storage/catalog.h"
#include "storage/commit_rules.h"

namespace ingot::storage {
namespace {

// Null for a deleted key. Shared, so that a reader can use it outside the lock.
using Value = std::shared_ptr<const std::string>;

Value Share(const std::optional<std::string>& value) {
  return value ? std::make_shared<const std::string>(*value) : nullptr;
}

// The values of one key, by the sequence of the commit that wrote each.
class Versions {
 public:
  Value At(uint64_t sequence) const {
    auto later = values_.upper_bound(sequence);
    return later == values_.begin() ? nullptr : std::prev(later)->second;
  }

  void Set(uint64_t sequence, Value value) { values_[sequence] = std::move(value); }

  // Drops the values that no snapshot at `sequence` or later can see.
  void ForgetBefore(uint64_t sequence) {
    auto later = values_.upper_bound(sequence);
    if (later != values_.begin()) values_.erase(values_.begin(), std::prev(later));
  }

 private:
  std::map<uint64_t, Value> values_;
};

struct Contents {
  absl::Mutex mutex;
  uint64_t sequence = 0;
  std::map<std::string, Versions, std::less<>> keys;  // Never shrinks, so iterators stay valid.
  std::multiset<uint64_t> snapshots;
};

class MemorySnapshot final : public Snapshot {
 public:
  explicit MemorySnapshot(Contents& contents) : contents_(contents) {
    absl::MutexLock lock(&contents_.mutex);
    sequence_ = contents_.sequence;
    contents_.snapshots.insert(sequence_);
  }

  ~MemorySnapshot() override {
    absl::MutexLock lock(&contents_.mutex);
    contents_.snapshots.erase(contents_.snapshots.find(sequence_));
  }

  uint64_t sequence() const override { return sequence_; }

  absl::StatusOr<std::vector<std::optional<std::string>>> Get(
      absl::Span<const std::string> keys) const override {
    std::vector<std::optional<std::string>> values(keys.size());
    absl::ReaderMutexLock lock(&contents_.mutex);
    for (size_t i = 0; i < keys.size(); ++i) {
      auto found = contents_.keys.find(keys[i]);
      if (found == contents_.keys.end()) continue;
      if (Value value = found->second.At(sequence_)) values[i] = *value;
    }
    return values;
  }

  absl::Status Scan(absl::string_view begin, absl::string_view end, Visitor visit) const override {
    absl::Mutex& mutex = contents_.mutex;
    absl::ReaderMutexLock lock(&mutex);
    for (auto entry = contents_.keys.lower_bound(begin);
         entry != contents_.keys.end() && entry->first < end; ++entry) {
      const Value value = entry->second.At(sequence_);
      if (!value) continue;
      mutex.ReaderUnlock();  // The visitor may read or commit.
      const bool go_on = visit(entry->first, *value);
      mutex.ReaderLock();
      if (!go_on) break;
    }
    return absl::OkStatus();
  }

 private:
  Contents& contents_;
  uint64_t sequence_;
};

class MemoryStore final : public Store {
 public:
  explicit MemoryStore(Contents& contents) : contents_(contents) {}

  absl::StatusOr<std::shared_ptr<const Snapshot>> Read() override {
    return std::make_shared<const MemorySnapshot>(contents_);
  }

  absl::Status Commit(uint64_t expected, uint64_t next, const Batch& batch) override {
    absl::MutexLock lock(&contents_.mutex);
    RETURN_IF_ERROR(CheckCommit(contents_.sequence, expected, next, batch));
    const uint64_t oldest = contents_.snapshots.empty() ? next : *contents_.snapshots.begin();
    for (const auto& [key, value] : batch.changes) {
      Versions& versions = contents_.keys[key];
      versions.Set(next, Share(value));
      versions.ForgetBefore(oldest);
    }
    contents_.sequence = next;
    return absl::OkStatus();
  }

  absl::Status Purge() override { return absl::OkStatus(); }  // It has no files.

 private:
  Contents& contents_;
};

using Stores = std::map<std::string, Contents>;

class MemoryDraft final : public Draft {
 public:
  explicit MemoryDraft(Stores& adopted) : adopted_(adopted) {}

  absl::Status Begin(const std::string& domain, uint64_t sequence) override {
    if (stores_.contains(domain)) return BegunTwice(domain);
    last_ = &stores_[domain];
    last_->sequence = sequence;
    return absl::OkStatus();
  }

  absl::Status Add(const Batch& part) override {
    if (last_ == nullptr) return NothingBegun();
    RETURN_IF_ERROR(CheckKeys(part));
    for (const auto& [key, value] : part.changes) last_->keys[key].Set(0, Share(value));
    return absl::OkStatus();
  }

  absl::Status Adopt() override {
    if (!adopted_.empty()) return CatalogNotEmpty();
    adopted_.swap(stores_);
    return absl::OkStatus();
  }

 private:
  Stores& adopted_;
  Stores stores_;
  Contents* last_ = nullptr;
};

class MemoryCatalog final : public Catalog {
 public:
  absl::StatusOr<std::vector<std::string>> List() override {
    std::vector<std::string> names;
    names.reserve(domains_.size());
    for (const auto& [name, contents] : domains_) names.push_back(name);
    return names;
  }

  absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& domain) override {
    return std::make_unique<MemoryStore>(domains_[domain]);
  }

  absl::StatusOr<std::unique_ptr<Draft>> StartDraft() override {
    if (!domains_.empty()) return CatalogNotEmpty();
    return std::make_unique<MemoryDraft>(domains_);
  }

 private:
  Stores domains_;
};

}  // namespace

std::unique_ptr<Catalog> MakeMemoryCatalog() { return std::make_unique<MemoryCatalog>(); }

}  // namespace ingot::storage
