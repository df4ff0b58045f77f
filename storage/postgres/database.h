// The PostgreSQL database of a hub, as one process uses it: a pool of links that outlasts a
// restart or a failover.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "storage/catalog.h"
#include "storage/postgres/link.h"

namespace ingot::storage::postgres {

// Thread-safe. No error quotes the URL's password.
class Database {
 public:
  using Work = absl::FunctionRef<absl::Status(Link&)>;

  // Refuses a database whose hub has another format, or that has none unless it may be made.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& url,
                                                        IfMissing if_missing);

  // Runs `work` once.
  absl::Status Try(Work work);
  // Runs it again on a new link, for some seconds, for as long as it gives Unavailable.
  absl::Status Run(Work work);
  // The same for one statement, which must be safe to repeat.
  absl::StatusOr<Rows> Query(const std::string& sql, absl::Span<const std::string> parameters = {});
  // From now on Run tries once. For a process that is stopping.
  void LosePatience() { is_patient_ = false; }

  // Notes the sequences that this process's snapshots read, by the id of their store.
  void Pin(int64_t store, uint64_t sequence);
  void Unpin(int64_t store, uint64_t sequence);
  std::map<int64_t, uint64_t> OldestPins() const;

 private:
  explicit Database(std::string url) : url_(std::move(url)) {}

  const std::string url_;
  std::atomic<bool> is_patient_ = true;
  mutable absl::Mutex mutex_;
  std::vector<std::unique_ptr<Link>> idle_ ABSL_GUARDED_BY(mutex_);
  int busy_ ABSL_GUARDED_BY(mutex_) = 0;
  // Since when no link could be made. A long outage makes no call wait.
  absl::Time away_since_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();
  std::multiset<std::pair<int64_t, uint64_t>> pins_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ingot::storage::postgres
