#include "server/learn/features.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "server/learn/clean.h"
#include "server/learn/codes.h"
#include "server/match/key_hasher.h"

namespace ingot::learn {
namespace {

// The start of a long text says enough, and the bounds keep features within 64 KiB.
constexpr size_t kTextBytes = 255;
constexpr size_t kWords = 32;

uint32_t Hash(absl::string_view text) { return KeyHasher::Extend(0, text); }

std::string Squash(std::string text) {
  std::erase_if(text, [](char c) { return !IsWordByte(c); });
  return text;
}

// Gives each letter of an alphabet one byte, so that a slip is one edit in any of them. The letters
// of one alphabet differ in their last seven bits. An ideograph says more, and keeps its bytes.
void NarrowLetters(std::string& text) {
  constexpr uint8_t kTwoByteLead = 0xC0;
  constexpr uint8_t kThreeByteLead = 0xE0;
  constexpr uint8_t kLastAlphabetLead = 0xE1;
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = text[at];
    const size_t last = at + (byte < kThreeByteLead ? 1 : 2);
    if (byte >= kTwoByteLead && byte <= kLastAlphabetLead && last < text.size()) {
      byte = 0x80 | (text[last - 1] & 1) << 6 | (text[last] & 0x3F);
      at = last;
    }
    text[kept++] = static_cast<char>(byte);
  }
  text.resize(kept);
}

template <class T>
using Hashes = absl::InlinedVector<T, 64>;

template <class T>
Hashes<T> SortedSet(Hashes<T> hashes) {
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

Hashes<uint32_t> HashWords(Kind kind, absl::string_view text) {
  Hashes<uint32_t> hashes;
  if (!IsProse(kind)) {
    for (const absl::string_view word : SplitWords(text)) hashes.push_back(Hash(word));
  } else {
    for (const absl::string_view chunk : absl::StrSplit(text, ' ')) {
      const Words words = SplitWords(chunk);
      for (const absl::string_view word : words) hashes.push_back(HashWord(word, false));
      // A code such as KX-TG60 is rare as a whole, however it is punctuated.
      const bool is_code = std::ranges::any_of(chunk, absl::ascii_isdigit);
      if (is_code || words.size() > 1) {
        hashes.push_back(HashWord(Squash(std::string{chunk}), is_code));
      }
    }
  }
  hashes.resize(std::min(hashes.size(), kWords));
  return SortedSet(std::move(hashes));
}

// Within words, each with a space at either end, so that their order does not count.
Hashes<uint16_t> HashTriples(absl::string_view text) {
  Hashes<uint16_t> hashes;
  for (const absl::string_view chunk : absl::StrSplit(text.substr(0, kTextBytes), ' ')) {
    uint32_t window = ' ';
    for (const uint8_t byte : Squash(std::string{chunk}) + ' ') {
      window = (window << 8 | byte) & 0xFFFFFF;
      if (window > 0xFFFF) hashes.push_back(window * 0x9E3779B1 >> 16);
    }
  }
  return SortedSet(std::move(hashes));
}

template <class T>
void AppendNumbers(absl::Span<const T> numbers, std::string& out) {
  out.append(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T));
}

void AppendValue(Kind kind, std::string text, std::string& out) {
  if (kind != Kind::kNumber) NarrowLetters(text);
  const Hashes<uint32_t> words = HasWords(kind) ? HashWords(kind, text) : Hashes<uint32_t>();
  const Hashes<uint16_t> triples = IsProse(kind) ? HashTriples(text) : Hashes<uint16_t>();
  if (!IsOneOf(kind, Kind::kNumber, Kind::kEmail)) text = Squash(std::move(text));
  if (text.empty()) return;
  const uint32_t hash = Hash(text);
  text.resize(std::min(text.size(), kTextBytes));
  AppendNumbers<uint32_t>({hash}, out);
  out.push_back(static_cast<char>(text.size()));
  out.push_back(static_cast<char>(words.size()));
  out += text;
  AppendNumbers<uint32_t>(words, out);
  AppendNumbers<uint16_t>(triples, out);
}

}  // namespace

Extractor::Extractor(std::vector<Input> inputs) : inputs_(std::move(inputs)) {
  for (const Input& input : inputs_) {
    fields_.insert(fields_.end(), input.fields.begin(), input.fields.end());
  }
}

bool Extractor::Has(bool (*is_of_sort)(Kind)) const {
  return std::ranges::any_of(inputs_, is_of_sort, &Input::kind);
}

std::string Extractor::Extract(absl::Span<const absl::string_view> values) const {
  thread_local std::string features;  // So that the result is allocated once, and to size.
  features.assign((size() + 1) * sizeof(uint16_t), '\0');
  const auto mark_bound = [](size_t i) {
    const uint16_t bound = features.size();
    std::memcpy(features.data() + i * sizeof bound, &bound, sizeof bound);
  };
  mark_bound(0);
  const absl::string_view* value = values.data();
  for (size_t i = 0; i < size(); ++i) {
    std::string text = Clean(kind(i), *value++);
    for (size_t more = 1; more < inputs_[i].fields.size(); ++more) {
      text.append(" ").append(Clean(kind(i), *value++));
    }
    AppendValue(kind(i), std::move(text), features);
    mark_bound(i + 1);
  }
  return features;
}

}  // namespace ingot::learn
