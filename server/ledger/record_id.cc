#include "server/ledger/record_id.h"

#include <bit>
#include <cstdint>

namespace ingot {
namespace {

// The letter keeps a spreadsheet from taking an id for a number.
constexpr char kPrefix = 'r';
constexpr absl::string_view kDigits = "0123456789abcdefghjkmnpqrstvwxyz";  // Crockford's base 32.
constexpr int kDigitBits = 5;
constexpr size_t kLength = 14;
constexpr int kRounds = 4;

// One round of a Feistel network, which is its own inverse.
uint64_t Mix(IndexKey key, uint64_t round, uint64_t bits) {
  return bits ^ KeyHasher::Extend(key, round << 32 | static_cast<uint32_t>(bits)) << 32;
}

}  // namespace

std::string FormatRecordId(const KeyHasher& hasher, RecordNumber number) {
  const IndexKey key = hasher.Key(KeyKind::kRecordId);
  uint64_t bits = number;
  for (int round = 0; round < kRounds; ++round) bits = std::rotl(Mix(key, round, bits), 32);
  std::string id(kLength, kPrefix);
  for (size_t i = kLength - 1; i > 0; --i, bits >>= kDigitBits)
    id[i] = kDigits[bits % kDigits.size()];
  return id;
}

std::optional<RecordNumber> ParseRecordId(const KeyHasher& hasher, absl::string_view id) {
  if (id.size() != kLength) return std::nullopt;
  uint64_t bits = 0;
  for (const char digit : id.substr(1)) bits = bits << kDigitBits | kDigits.find(digit);
  const IndexKey key = hasher.Key(KeyKind::kRecordId);
  for (int round = kRounds - 1; round >= 0; --round) bits = Mix(key, round, std::rotl(bits, 32));
  const auto number = static_cast<RecordNumber>(bits);
  return FormatRecordId(hasher, number) == id ? std::optional(number) : std::nullopt;
}

}  // namespace ingot
