// What queries keep in memory between calls. All of it can be made again from the store.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "server/query/activity.h"
#include "server/query/census.h"
#include "server/query/term_index.h"

namespace ingot {

// One for each hub. Thread-safe.
class QueryCache {
 public:
  using Order = std::shared_ptr<const std::vector<RecordNumber>>;

  struct Counts {
    absl::Mutex mutex;  // Guards the rest.
    std::optional<Census> census;
    ActivityTally activity;
  };

  // Both last as long as the cache.
  Counts& CountsOf(const std::string& domain, bool sees_sensitive);
  TermIndex& IndexOf(const std::string& domain, FieldNumber field);

  // The results of the latest few sorted queries, so that their later pages need no scan. Null if
  // there is none.
  Order FindOrder(const std::string& query);
  void KeepOrder(std::string query, Order order);

 private:
  absl::Mutex mutex_;
  std::map<std::pair<std::string, FieldNumber>, TermIndex> indexes_ ABSL_GUARDED_BY(mutex_);
  std::map<std::pair<std::string, bool>, Counts> counts_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::pair<std::string, Order>> orders_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ingot
