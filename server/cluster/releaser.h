// Lets in the entities that wait, in this node's domains, for targets that other nodes take in.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "server/hub/domains.h"

namespace ingot::cluster {

// Not thread-safe.
class Releaser {
 public:
  explicit Releaser(Domains& domains) : domains_(domains) {}

  // Looks through each domain that is newly `owned`, or whose targets have moved on since.
  void Run(const std::set<std::string>& owned);

 private:
  Domains& domains_;
  std::map<std::string, uint64_t> looked_at_;  // By domain, the sum of its targets' sequences.
};

}  // namespace ingot::cluster
