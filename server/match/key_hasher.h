// The keys of a domain's index.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "absl/strings/string_view.h"

namespace ingot {

using IndexKey = uint64_t;

// What a key leads to. The values are part of the stored format.
enum class KeyKind : uint8_t {
  kLink = 1,         // Source and id, to an entity.
  kMatch = 2,        // Normalised values, to the entities that hold them.
  kReferrer = 3,     // A domain and one of its entities, to the records that refer to it.
  kQuarantined = 4,  // Source and id, to their quarantine entries.
  kContent = 5,      // A write's content, to its quarantine entry.
  kAwaited = 6,      // A domain, source and id, to the quarantine entries that wait for it.
  kReviewOf = 7,     // A record, to its reviews.
  kRequest = 8,      // A request id. Not in the index, but in a stored key.
  kRecordId = 9,     // Not a key: scrambles record numbers.
  kPageToken = 10,   // Not a key: tells a page token from other text.
  kBlocked = 11,     // Source and id of an erased entity, which may not come again.
};

// Hashes with a domain's own secret, so that the index and the stored keys hold no values. The
// results are stored: they must never change.
class KeyHasher {
 public:
  explicit KeyHasher(uint64_t secret) : secret_(secret) {}

  IndexKey Key(KeyKind kind, std::initializer_list<absl::string_view> parts = {}) const;
  IndexKey Key(KeyKind kind, uint64_t number) const { return Extend(Key(kind), number); }

  // A key that depends on `key` and one more part.
  static IndexKey Extend(IndexKey key, absl::string_view part);
  static IndexKey Extend(IndexKey key, uint64_t part);

 private:
  uint64_t secret_;
};

}  // namespace ingot
