#include "server/learn/codes.h"

#include <bit>

#include "server/match/key_hasher.h"

namespace ingot::learn {
namespace {

// The bits of a hash that hold a code's length, and are zero for other words.
constexpr uint32_t kLengthMask = 31;

// Titles that share a code this long, and longer than any that clash, name one model.
constexpr int kModelBytes = 6;

bool HoldsCode(Value value, uint32_t code) {
  const size_t length = code & kLengthMask;
  const absl::string_view text = value.text();
  for (size_t at = 0; at + length <= text.size(); ++at) {
    if (HashWord(text.substr(at, length), /*is_code=*/true) == code) return true;
  }
  return false;
}

// The lengths of one value's codes, a bit for each, by whether another value holds them.
struct CodeLengths {
  uint64_t held = 0;
  uint64_t lacked = 0;
};

CodeLengths SeekCodes(Value of, Value in) {
  CodeLengths lengths;
  const Packed<uint32_t> words = of.words();
  for (size_t i = 0; i < words.size(); ++i) {
    const uint32_t length = words[i] & kLengthMask;
    if (length == 0) continue;
    (HoldsCode(in, words[i]) ? lengths.held : lengths.lacked) |= uint64_t{1} << length;
  }
  return lengths;
}

}  // namespace

uint32_t HashWord(absl::string_view word, bool is_code) {
  const uint32_t hash = KeyHasher::Extend(0, word);
  return (hash & ~kLengthMask) | (is_code && word.size() <= kLengthMask ? word.size() : 0);
}

bool CodesClash(Value a, Value b) {
  const CodeLengths of_a = SeekCodes(a, b);
  if (of_a.lacked == 0) return false;
  const CodeLengths of_b = SeekCodes(b, a);
  // Codes of one sort, such as 8GB and 16GB, are within a character of the same length.
  const auto near = [](uint64_t lengths) { return lengths | lengths << 1 | lengths >> 1; };
  const uint64_t clashes = (near(of_a.lacked) & of_b.lacked) | (near(of_b.lacked) & of_a.lacked);
  const uint64_t shared = of_a.held | of_b.held;
  const bool is_one_model = shared >> kModelBytes != 0 && std::bit_floor(shared) > clashes;
  return clashes != 0 && !is_one_model;
}

}  // namespace ingot::learn
