// What came of the latest XML batches, for their senders to ask. They are kept in memory only.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "absl/synchronization/mutex.h"

namespace ingot::http {

// Thread-safe.
class BatchReports {
 public:
  // Returns the report's id, which is random so that a restart does not give it out again.
  std::string Add(std::string domain, std::string report);

  std::optional<std::string> Find(const std::string& domain, const std::string& id) const;

 private:
  struct Entry {
    std::string id;
    std::string domain;
    std::string report;
  };

  mutable absl::Mutex mutex_;
  std::deque<Entry> newest_first_;
};

}  // namespace ingot::http
