// The entities that are matched, and how common their values are.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "server/learn/features.h"
#include "server/learn/runner.h"
#include "server/learn/table.h"

namespace ingot::learn {

// The caller's number for an entity: below 2^31, and dense, as it is a place in an array.
using Number = uint32_t;
inline constexpr Number kOutsider = UINT32_MAX;

// In bulk work, how many steps ahead a hash table is told what it will be asked.
inline constexpr size_t kPrefetchAhead = 12;

// A view of an entity that is scored.
struct Subject {
  Source source = 0;
  absl::string_view features;
  Number number = kOutsider;  // Unless the population holds it, with these features.

  Value value(size_t comparison) const { return {features, comparison}; }
  bool is_outsider() const { return number == kOutsider; }
};

// Copyable. Any threads may read it while none changes it.
class Population {
 public:
  explicit Population(Extractor extractor);
  // Each row, numbered by its place. A field that the table lacks is missing.
  Population(Extractor extractor, const Table& table, const Runner& runner = RunInOrder);

  // `features` are from an equal extractor, and `number` is not held.
  void Add(Number number, Source source, std::string features);
  // `number` is held.
  void Remove(Number number);

  const Extractor& extractor() const { return extractor_; }
  size_t size() const { return size_; }
  Number end() const { return members_.size(); }  // Above every number that is held.
  bool Holds(Number number) const { return number < end() && !members_[number].features.empty(); }

  // `number` is held. The view is valid until the next change.
  Subject operator[](Number number) const {
    return {members_[number].source, members_[number].features, number};
  }

  // How many entities hold a value, which is not missing.
  uint32_t Holders(size_t comparison, Value value) const;
  void PrefetchHolders(const Subject& subject) const;

  // How many entities hold any value, and how many different values they hold.
  uint32_t Filled(size_t comparison) const { return counts_[comparison].filled; }
  size_t Distinct(size_t comparison) const { return counts_[comparison].values.size(); }

  // For prose: how many different values have each triple. A name is no commoner a phrase for
  // being sent a hundred times.
  const std::vector<uint32_t>& TripleHolders(size_t comparison) const {
    return counts_[comparison].triples;
  }

 private:
  struct Member {
    std::string features;
    Source source = 0;
  };
  struct Counts {
    void Prefetch(Value value) const;
    void Change(Value value, int by);

    uint32_t filled = 0;
    absl::flat_hash_map<uint32_t, uint32_t> values;  // By their hashes.
    std::vector<uint32_t> triples;
  };

  void Count(Number number, int by);

  Extractor extractor_;
  std::vector<Member> members_;
  std::vector<Counts> counts_;  // For each comparison.
  size_t size_ = 0;
};

}  // namespace ingot::learn
