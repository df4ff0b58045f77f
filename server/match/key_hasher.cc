#include "server/match/key_hasher.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

namespace ingot {

static_assert(std::endian::native == std::endian::little, "stored keys hash numbers as bytes");

IndexKey KeyHasher::Key(KeyKind kind, std::initializer_list<absl::string_view> parts) const {
  IndexKey key = Extend(secret_, static_cast<uint64_t>(kind));
  for (const absl::string_view part : parts) key = Extend(key, part);
  return key;
}

IndexKey KeyHasher::Extend(IndexKey key, absl::string_view part) {
  return XXH3_64bits_withSeed(part.data(), part.size(), key);
}

IndexKey KeyHasher::Extend(IndexKey key, uint64_t part) {
  const uint64_t both[] = {key, part};
  return XXH3_64bits(both, sizeof both);
}

}  // namespace ingot
