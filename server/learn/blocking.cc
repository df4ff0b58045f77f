#include "server/learn/blocking.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "server/learn/mix.h"

namespace ingot::learn {
namespace {

// Neighbours that are exactly as close are mostly copies. This many keep their place.
constexpr size_t kCopies = 3;

// Closeness is a whole number, so that its sum does not depend on the order of the blocks.
constexpr uint32_t kClosenessUnit = 1 << 20;

void AddWordBlocks(const Key& key, const Subject& subject, Blocks& blocks) {
  for (const size_t comparison : key.comparisons) {
    const Value value = subject.value(comparison);
    if (value.missing()) continue;
    const Packed<uint32_t> words = value.words();
    for (size_t i = 0; i < words.size(); ++i) {
      const IndexKey block = Mix(kMaxComparisons, words[i]);
      if (std::ranges::find(blocks, block) == blocks.end()) blocks.push_back(block);
    }
  }
}

void AddValueBlock(const Key& key, const Subject& subject, Blocks& blocks) {
  // A sum, so that values in each other's fields are in one block.
  IndexKey sum = 0;
  IndexKey fields = 0;
  for (const size_t comparison : key.comparisons) {
    const Value value = subject.value(comparison);
    if (value.missing()) return;
    sum += value.hash();
    fields |= IndexKey{1} << comparison;
  }
  blocks.push_back(Mix(fields << kMaxComparisons, sum));
}

}  // namespace

Blocks BlocksOf(absl::Span<const Key> keys, const Subject& subject) {
  Blocks blocks;
  for (const Key& key : keys) (key.by_word ? AddWordBlocks : AddValueBlock)(key, subject, blocks);
  return blocks;
}

struct BlockIndex::Neighbor {
  Number number;
  uint32_t closeness;
};

void BlockIndex::Prefetch(const Blocks& blocks) const {
  for (const IndexKey block : blocks) shards_[ShardOf(block)].Prefetch(block);
}

void BlockIndex::Add(const Blocks& blocks, Number number) {
  Prefetch(blocks);
  for (const IndexKey block : blocks) shards_[ShardOf(block)].Add(block, number, {});
}

void BlockIndex::Remove(const Blocks& blocks, Number number) {
  for (const IndexKey block : blocks) shards_[ShardOf(block)].Remove(block, number, {});
}

void BlockIndex::AddAll(const Population& population, absl::Span<const Key> keys,
                        absl::FunctionRef<bool(IndexKey)> wanted, const Runner& runner) {
  constexpr size_t kBatchEntities = 1 << 15;
  using Entries = std::vector<std::pair<IndexKey, Number>>;
  std::vector<std::array<Entries, kShards>> batches((population.end() + kBatchEntities - 1) /
                                                    kBatchEntities);
  runner(batches.size(), [&](size_t batch) {
    const Number end = std::min<size_t>((batch + 1) * kBatchEntities, population.end());
    for (Number number = batch * kBatchEntities; number < end; ++number) {
      if (!population.Holds(number)) continue;
      for (const IndexKey block : BlocksOf(keys, population[number])) {
        if (wanted(block)) batches[batch][ShardOf(block)].emplace_back(block, number);
      }
    }
  });
  runner(kShards, [&](size_t shard) {
    for (auto& batch : batches) {
      const Entries entries = std::move(batch[shard]);
      for (size_t i = 0; i < entries.size(); ++i) {
        if (i + kPrefetchAhead < entries.size())
          shards_[shard].Prefetch(entries[i + kPrefetchAhead].first);
        shards_[shard].Add(entries[i].first, entries[i].second, {});
      }
    }
  });
}

// Each neighbour once.
std::vector<BlockIndex::Neighbor> BlockIndex::Gather(const Blocks& blocks, Number self,
                                                     Number below) const {
  Prefetch(blocks);
  absl::InlinedVector<std::pair<size_t, IndexKey>, 64> by_size;
  for (const IndexKey block : blocks) {
    const size_t size = shards_[ShardOf(block)].Count(block);
    const size_t own = self != kOutsider;
    if (size > own) by_size.emplace_back(size - own, block);
  }
  std::ranges::sort(by_size);
  std::vector<Neighbor> found;
  size_t read = 0;
  for (const auto& [others, block] : by_size) {
    read += others;
    if (read > kSearchBudget) break;
    const uint32_t closeness = kClosenessUnit / others;
    shards_[ShardOf(block)].Visit(block, [&](Number number, absl::string_view) {
      if (number != self && number < below) found.push_back({number, closeness});
    });
  }
  std::ranges::sort(found, {}, &Neighbor::number);
  size_t kept = 0;
  for (const Neighbor& neighbor : found) {
    if (kept > 0 && found[kept - 1].number == neighbor.number) {
      found[kept - 1].closeness += neighbor.closeness;
    } else {
      found[kept++] = neighbor;
    }
  }
  found.resize(kept);
  return found;
}

std::vector<Number> BlockIndex::Neighbors(const Blocks& blocks, Number self, Number below) const {
  std::vector<Neighbor> found = Gather(blocks, self, below);
  // Among equals the nearest numbers come first, which chains a large block together.
  const auto rank = [self](const Neighbor& neighbor) {
    return uint64_t{~neighbor.closeness} << 32 | (neighbor.number ^ self);
  };
  std::ranges::sort(found, {}, rank);
  const auto is_copy = [&](size_t i) {
    return i >= kCopies && found[i].closeness == found[i - kCopies].closeness;
  };
  std::vector<Number> numbers;
  numbers.reserve(found.size());
  for (const bool copies : {false, true}) {
    for (size_t i = 0; i < found.size(); ++i) {
      if (is_copy(i) == copies) numbers.push_back(found[i].number);
    }
  }
  return numbers;
}

}  // namespace ingot::learn
