// Lets in the entities that wait, in this node's domains, for targets that other nodes take in.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "server/hub/domains.h"
#include "server/hub/hub.h"

namespace ingot::cluster {

// Not thread-safe.
class Releaser {
 public:
  // What else is to be done for a domain that is newly owned.
  using OnOwning = std::function<void(Hub&, const std::string& domain)>;

  Releaser(Domains& domains, OnOwning on_owning)
      : domains_(domains), on_owning_(std::move(on_owning)) {}

  // Looks through each domain that is newly `owned`, or whose targets have moved on since.
  void Run(const std::set<std::string>& owned);

 private:
  Domains& domains_;
  const OnOwning on_owning_;
  std::set<std::string> owned_;
  std::map<std::string, uint64_t> looked_at_;  // By domain, the sum of its targets' sequences.
};

}  // namespace ingot::cluster
