// The in-memory index: from hashed keys to the numbers of entities, records or queue entries.
// Keys can collide, so a hit is a hint that the caller checks.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "server/match/key_hasher.h"

namespace ingot {

// What something is filed under. The sketch is a few bytes that let a search pass over a
// candidate without reading its record.
struct Posting {
  static constexpr size_t kSketchBytes = 255;

  IndexKey key = 0;
  std::string sketch;

  auto operator<=>(const Posting&) const = default;
};

// A multiset. Not thread-safe. Numbers are below 2^31.
class Postings {
 public:
  using Visitor = absl::FunctionRef<void(uint32_t number, absl::string_view sketch)>;

  void Add(IndexKey key, uint32_t number, absl::string_view sketch);
  // Removes one such posting. Returns false if there is none.
  bool Remove(IndexKey key, uint32_t number, absl::string_view sketch);

  size_t Count(IndexKey key) const;
  void Visit(IndexKey key, Visitor visit) const;
  void VisitAll(absl::FunctionRef<void(IndexKey, uint32_t, absl::string_view)> visit) const;

  size_t size() const { return size_; }
  void Prefetch(IndexKey key) const { slots_.prefetch(Key(key)); }

 private:
  // In two halves, so that a slot takes 12 bytes and not 16.
  struct Key {
    explicit Key(IndexKey key) : high(key >> 32), low(key) {}
    IndexKey whole() const { return IndexKey{high} << 32 | low; }
    bool operator==(const Key&) const = default;

    uint32_t high;
    uint32_t low;
  };
  struct AlreadyHashed {
    size_t operator()(Key key) const { return key.whole(); }
  };

  // A slot holds a lone number with no sketch, or this bit and a place in lists_.
  static constexpr uint32_t kInList = 1U << 31;

  void VisitSlot(uint32_t slot, Visitor visit) const;
  uint32_t NewList();

  absl::flat_hash_map<Key, uint32_t, AlreadyHashed> slots_;
  // Each is a count, then for each posting its number, its sketch's length and its sketch.
  std::deque<std::string> lists_;
  std::vector<uint32_t> free_lists_;
  size_t size_ = 0;
};

}  // namespace ingot
