// Random operations on a hub, and a simple model of what they should leave.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tests/server/upkeep/bare_hub.h"

namespace ingot {

// The domain `customer`, in which entities with one email share a record.
struct Expected {
  struct Customer {
    int email = 0;
    int record = 0;
    int score = 0;  // No two writes have the same, and a later one has a higher.
  };

  // As Observe would give it.
  std::string Describe() const;

  int model_version = 0;  // The lowest score survives under an even one, else the latest.
  std::map<std::string, Customer> customers;  // By `source:id`.
  int quarantined = 0;
  std::set<std::string> erased;  // Ids that no file may hold.
};

// The model's version, the size of the quarantine, and the links and values of each record.
absl::StatusOr<std::string> Observe(BareHub& hub);

struct Operation {
  enum class Kind { kLoad, kMerge, kChangeModel, kErase };

  std::function<absl::Status(BareHub&)> perform;
  Expected after;
};

class Workload {
 public:
  explicit Workload(uint64_t seed) : random_(seed) {}

  // Where `before` does not allow that kind, one that leads toward it.
  Operation Next(const Expected& before, Operation::Kind kind);
  Operation::Kind AnyKind();

 private:
  Operation Load(Expected state);
  std::string Write(Expected& state);
  const std::string& AnyName(const Expected& state);

  std::mt19937_64 random_;
  int serial_ = 0;
};

}  // namespace ingot
