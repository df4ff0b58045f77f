#include "server/match/similarity.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/types/span.h"
#include "base/limits.h"
#include "base/text.h"

namespace ingot {
namespace {

template <class T>
using Buffer = absl::InlinedVector<T, 64>;

template <class Char>
using Chars = absl::Span<const Char>;

Buffer<UChar32> Decode(absl::string_view text) {
  Buffer<UChar32> chars;
  const char* bytes = text.data();
  for (size_t i = 0; i < text.size();) {
    UChar32& c = chars.emplace_back();  // The macro evaluates its arguments several times.
    U8_NEXT_UNSAFE(bytes, i, c);
  }
  return chars;
}

template <class Char>
double JaroWinkler(Chars<Char> a, Chars<Char> b) {
  constexpr double kBoostAbove = 0.7;
  constexpr double kBoostPerChar = 0.1;
  constexpr size_t kLongestPrefix = 4;

  const size_t window = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
  Buffer<bool> taken(b.size());
  Buffer<Char> common;
  for (size_t i = 0; i < a.size(); ++i) {
    const size_t end = std::min(i + window + 1, b.size());
    for (size_t j = i > window ? i - window : 0; j < end; ++j) {
      if (a[i] != b[j] || taken[j]) continue;
      taken[j] = true;
      common.push_back(a[i]);
      break;
    }
  }
  if (common.empty()) return 0;

  size_t out_of_order = 0;
  for (size_t j = 0, k = 0; j < b.size(); ++j) {
    if (taken[j]) out_of_order += b[j] != common[k++];
  }
  const size_t swaps = out_of_order / 2;
  const double m = common.size();
  const double jaro = (m / a.size() + m / b.size() + (m - swaps) / m) / 3;
  const size_t prefix = std::ranges::mismatch(a.subspan(0, kLongestPrefix), b).in1 - a.begin();
  return jaro > kBoostAbove ? jaro + prefix * kBoostPerChar * (1 - jaro) : jaro;
}

template <class Char>
double Levenshtein(Chars<Char> a, Chars<Char> b) {
  Buffer<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const Char c : a) {
    int diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const int best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c != b[j])});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return 1 - static_cast<double>(row.back()) / std::max(a.size(), b.size());
}

template <class Char>
Buffer<uint64_t> SortedGrams(Chars<Char> text, size_t n) {
  constexpr int kCharBits = 21;
  Buffer<uint64_t> grams;
  for (size_t i = 0; i + n <= text.size(); ++i) {
    uint64_t gram = 0;
    for (const Char c : text.subspan(i, n)) gram = gram << kCharBits | static_cast<uint64_t>(c);
    grams.push_back(gram);
  }
  std::sort(grams.begin(), grams.end());
  return grams;
}

template <class Char>
double Dice(Chars<Char> a, Chars<Char> b, size_t n) {
  const Buffer<uint64_t> of_a = SortedGrams(a, n);
  const Buffer<uint64_t> of_b = SortedGrams(b, n);
  Buffer<uint64_t> shared;
  std::ranges::set_intersection(of_a, of_b, std::back_inserter(shared));
  return shared.empty() ? 0 : 2.0 * shared.size() / (of_a.size() + of_b.size());
}

template <class Char>
double Measure(v1::Method method, Chars<Char> a, Chars<Char> b) {
  if (std::max(a.size(), b.size()) > limits::kSimilarChars) return 0;
  switch (method) {
    case v1::METHOD_JARO_WINKLER:
      // The measure pairs characters greedily, so it needs one order to be symmetric.
      return std::ranges::lexicographical_compare(a, b) ? JaroWinkler(a, b) : JaroWinkler(b, a);
    case v1::METHOD_LEVENSHTEIN:
      return Levenshtein(a, b);
    case v1::METHOD_BIGRAM:
      return Dice(a, b, 2);
    case v1::METHOD_TRIGRAM:
      return Dice(a, b, 3);
    default:
      return 0;
  }
}

}  // namespace

double Similarity(v1::Method method, absl::string_view a, absl::string_view b) {
  if (a == b) return 1;
  if (method == v1::METHOD_EXACT) return 0;
  if (method == v1::METHOD_SOUNDEX) return Soundex(a) == Soundex(b) ? 1 : 0;
  const double score = IsAscii(a) && IsAscii(b) ? Measure<char>(method, a, b)
                                                : Measure<UChar32>(method, Decode(a), Decode(b));
  constexpr double kPlaces = 1e4;
  return std::round(score * kPlaces) / kPlaces;
}

std::string Soundex(absl::string_view text) {
  constexpr size_t kLength = 4;
  // For a to z. A vowel (0) parts equal digits; h and w (-) do not.
  constexpr absl::string_view kDigits = "0123012-02245501262301-202";
  std::string code;
  char last = 0;
  for (const char c : text) {
    if (!absl::ascii_isalpha(c) || code.size() == kLength) continue;
    const char letter = absl::ascii_tolower(c);
    const char digit = kDigits[letter - 'a'];
    if (code.empty()) {
      code.push_back(letter);
    } else if (digit > '0' && digit != last) {
      code.push_back(digit);
    }
    if (digit != '-') last = digit;
  }
  if (code.empty()) return std::string(text);
  code.resize(kLength, '0');
  return code;
}

}  // namespace ingot
