// Finds the few entities that are worth comparing with one.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "server/learn/model.h"
#include "server/learn/population.h"
#include "server/learn/runner.h"
#include "server/match/postings.h"

namespace ingot::learn {

// A search reads the smallest blocks first, and stops before it has read more entities than this.
inline constexpr size_t kSearchBudget = 1000;

// The blocks that an entity is in. Each is the hash of some values or of a word.
using Blocks = absl::InlinedVector<IndexKey, 64>;

Blocks BlocksOf(absl::Span<const Key> keys, const Subject& subject);

// From blocks to their entities. Copyable. Any threads may read it while none changes it.
class BlockIndex {
 public:
  void Add(const Blocks& blocks, Number number);
  void Remove(const Blocks& blocks, Number number);

  // Adds a whole population, to the blocks that are `wanted`. Faster than one by one.
  void AddAll(const Population& population, absl::Span<const Key> keys,
              absl::FunctionRef<bool(IndexKey)> wanted, const Runner& runner);

  // The others below `below` that share a block with entity `self`. Those that share more and
  // smaller blocks come first, except that copies of one entity do not crowd out the rest.
  std::vector<Number> Neighbors(const Blocks& blocks, Number self, Number below = kOutsider) const;

 private:
  struct Neighbor;

  // In parts, so that threads can fill them side by side.
  static constexpr size_t kShards = 8;
  static size_t ShardOf(IndexKey block) { return (block >> 56) % kShards; }

  void Prefetch(const Blocks& blocks) const;
  std::vector<Neighbor> Gather(const Blocks& blocks, Number self, Number below) const;

  std::array<Postings, kShards> shards_;
};

}  // namespace ingot::learn
