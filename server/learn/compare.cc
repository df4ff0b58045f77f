#include "server/learn/compare.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "server/learn/codes.h"
#include "server/learn/emails.h"

namespace ingot::learn {
namespace {

// Values shorter than these are a typo, or two, away from too many others.
constexpr size_t kTypoBytes = 3;
constexpr size_t kTwoTyposBytes = 6;

// Numbers that agree in this many digits have a similarity of 1.
constexpr double kNumberDigits = 5;

// While a population is still filling, every value looks rare. Each further share of the same size
// is taken to bring this many more holders, up to this share of the whole.
constexpr float kUnseenHolders = 2;
constexpr float kMostUnseen = 0.02;

// Unrelated values seldom reach these similarities.
constexpr float kAlikeProse = 0.35;
constexpr float kAlike = 0.6;

// What is left of two names' similarity beyond kAlikeProse if their model numbers or sizes differ.
constexpr float kClashShare = 0.15;

// The shorter value's part in the length that a cosine divides by. Over a half, because words that
// one side leaves out say less than words that differ.
constexpr float kShorterSay = 0.65;

Likeness Similar(float similarity, float alike_from = kAlike) {
  return {Level::kSimilar, similarity >= alike_from, similarity};
}

// An edit adds, drops or changes a byte, or swaps two neighbours.
bool WithinEdits(absl::string_view a, absl::string_view b, size_t edits) {
  if (a.size() < b.size()) std::swap(a, b);
  if (a.size() - b.size() > edits) return false;
  const size_t same = std::mismatch(b.begin(), b.end(), a.begin()).first - b.begin();
  if (same == b.size()) return true;
  if (edits-- == 0) return false;
  a.remove_prefix(same);
  b.remove_prefix(same);
  const bool swapped = b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return WithinEdits(a.substr(1), b.substr(1), edits) || WithinEdits(a.substr(1), b, edits) ||
         WithinEdits(a, b.substr(1), edits) ||
         (swapped && WithinEdits(a.substr(2), b.substr(2), edits));
}

bool SwapsDayAndMonth(absl::string_view a, absl::string_view b) {
  return a.size() == 8 && b.size() == 8 && a.substr(0, 4) == b.substr(0, 4) &&
         a.substr(4, 2) == b.substr(6) && a.substr(6) == b.substr(4, 2);
}

bool HasAllWords(Packed<uint32_t> whole, Packed<uint32_t> part) {
  size_t found = 0;
  for (size_t i = 0; i < whole.size() && found < part.size(); ++i) found += whole[i] == part[found];
  return found > 0 && found == part.size();
}

// Dice's overlap of hashed pairs of bytes: near enough to METHOD_BIGRAM, with nothing to sort.
float PairOverlap(absl::string_view a, absl::string_view b) {
  const auto pairs_of = [](absl::string_view text) {
    std::bitset<256> pairs;
    uint32_t window = 0;
    for (const uint8_t byte : text) {
      window = (window << 8 | byte) & 0xFFFF;
      pairs[window * 0x9E3779B1 >> 24] = true;
    }
    return pairs;
  };
  const std::bitset<256> in_a = pairs_of(a);
  const std::bitset<256> in_b = pairs_of(b);
  const float both = (in_a & in_b).count();
  return 2 * both / std::max<float>(both + (in_a | in_b).count(), 1);
}

// Within 0.09, by reading a float's exponent and mantissa as one number.
float RoughLog2(float x) { return std::bit_cast<int32_t>(x) / float{1 << 23} - 127; }

// The cosine of two sets of triples, in which each weighs its rarity in bits to the power 1.5.
float Cosine(const Population& population, size_t comparison, Value a, Value b) {
  const uint32_t* holders = population.TripleHolders(comparison).data();
  const float filled = population.Distinct(comparison) + 1;
  const auto squared_weight = [&](uint16_t triple) {
    const float rarity = RoughLog2(1 + filled / (holders[triple] + 1));
    return rarity * rarity * rarity;
  };
  thread_local std::array<bool, UINT16_MAX + 1> in_a;
  const Packed<uint16_t> of_a = a.triples();
  const Packed<uint16_t> of_b = b.triples();
  float norm_a = 0;
  float norm_b = 0;
  float shared = 0;
  for (size_t i = 0; i < of_a.size(); ++i) {
    in_a[of_a[i]] = true;
    norm_a += squared_weight(of_a[i]);
  }
  for (size_t i = 0; i < of_b.size(); ++i) {
    const float weight = squared_weight(of_b[i]);
    norm_b += weight;
    shared += weight * in_a[of_b[i]];
  }
  for (size_t i = 0; i < of_a.size(); ++i) in_a[of_a[i]] = false;
  const auto [less, more] = std::minmax(norm_a, norm_b);
  return shared == 0 ? 0 : shared / (more * std::pow(less / more, kShorterSay));
}

float Nearness(absl::string_view a, absl::string_view b) {
  double x = 0;
  double y = 0;
  if (!absl::SimpleAtod(a, &x) || !absl::SimpleAtod(b, &y)) return 0;
  const double digits = -std::log10(std::abs(x - y) / std::max(std::abs(x), std::abs(y)));
  return digits > 0 ? std::min(digits / kNumberDigits, 1.0) : 0;
}

// Whether two values end alike, after starts that have little in common.
bool StartsApart(Value a, Value b) {
  const absl::string_view x = a.text();
  const absl::string_view y = b.text();
  const size_t ending =
      std::mismatch(x.rbegin(), x.rend(), y.rbegin(), y.rend()).first - x.rbegin();
  return ending >= kTypoBytes && std::min(x.size(), y.size()) - ending >= kTypoBytes &&
         PairOverlap(x.substr(0, x.size() - ending), y.substr(0, y.size() - ending)) < kAlike / 2;
}

Likeness CompareSpelling(Kind kind, Value a, Value b) {
  if (a.text().size() < b.text().size()) std::swap(a, b);
  const absl::string_view longer = a.text();
  const absl::string_view shorter = b.text();
  const bool is_near = WithinEdits(longer, shorter, 2);
  if (is_near && longer.size() >= kTypoBytes && WithinEdits(longer, shorter, 1)) {
    return {Level::kTypo};
  }
  if (IsOneOf(kind, Kind::kBirthDate, Kind::kDate) && SwapsDayAndMonth(longer, shorter)) {
    return {Level::kTypo};
  }
  if (absl::StartsWith(longer, shorter) || HasAllWords(a.words(), b.words()) ||
      HasAllWords(b.words(), a.words())) {
    return {Level::kPart};
  }
  // The lines of one switchboard are two digits apart.
  if (is_near && longer.size() >= kTwoTyposBytes && kind != Kind::kPhone) return {Level::kTwoTypos};
  if (IsCode(kind)) return {Level::kSimilar};
  if (kind == Kind::kEmail) return Similar(PairOverlap(Mailbox(longer), Mailbox(shorter)));
  const float overlap = PairOverlap(longer, shorter);
  // A long surname does not make Ann and Bob alike.
  const bool is_relative = kind == Kind::kFullName && overlap >= kAlike && StartsApart(a, b);
  return Similar(is_relative ? kAlike / 2 : overlap);
}

bool Equal(Value a, Value b) {
  return !a.missing() && !b.missing() && a.hash() == b.hash() && a.text() == b.text();
}

Likeness CompareValues(const Population& population, size_t comparison, Value a, Value b) {
  if (a.missing() || b.missing()) return {};
  if (Equal(a, b)) return {Level::kExact};
  const Kind kind = population.extractor().kind(comparison);
  if (IsProse(kind)) {
    float cosine = Cosine(population, comparison, a, b);
    if (IsNaming(kind) && cosine > kAlikeProse && CodesClash(a, b)) {
      cosine = kAlikeProse + kClashShare * (cosine - kAlikeProse);
    }
    return Similar(cosine, kAlikeProse);
  }
  if (kind == Kind::kNumber) return Similar(Nearness(a.text(), b.text()));
  if (kind == Kind::kEmail && NumberedApart(a.text(), b.text())) return Similar(0);
  return CompareSpelling(kind, a, b);
}

// Namesakes have like email addresses, and are no likelier to be one person for that.
bool OnlyEchoesNames(const Extractor& extractor, size_t comparison, const Subject& a,
                     const Subject& b, const Likeness& likeness) {
  if (extractor.kind(comparison) != Kind::kEmail || likeness.level == Level::kExact) return false;
  if (!likeness.agrees() && likeness.similarity < kAlike / 2) return false;
  const bool is_slip_in_domain =
      likeness.level == Level::kTypo &&
      Mailbox(a.value(comparison).text()) == Mailbox(b.value(comparison).text());
  return !is_slip_in_domain && BothSpellNames(extractor, comparison, a, b);
}

// One value found in the other's field is one piece of evidence, so it lifts only one of the two.
void FindSwaps(const Extractor& extractor, const Subject& a, const Subject& b, Likenesses& found) {
  for (size_t i = 0; i < extractor.size(); ++i) {
    for (size_t j = i + 1; j < extractor.size() && !found[i].agrees(); ++j) {
      if (found[j].agrees() || !MaySwap(extractor.kind(i), extractor.kind(j))) continue;
      const bool forth = Equal(a.value(i), b.value(j));
      if (!forth && !Equal(a.value(j), b.value(i))) continue;
      found[i] = {Level::kSwapped};
      const Value rest_a = a.value(forth ? j : i);
      const Value rest_b = b.value(forth ? i : j);
      if (rest_a.missing() || rest_b.missing()) {
        found[j] = {};
      } else if (WithinEdits(rest_a.text(), rest_b.text(), 1)) {
        found[j] = {Level::kSwapped};
      }
    }
  }
}

}  // namespace

Likenesses Compare(const Population& population, const Subject& a, const Subject& b) {
  Likenesses likenesses;
  for (size_t i = 0; i < population.extractor().size(); ++i) {
    likenesses[i] = CompareValues(population, i, a.value(i), b.value(i));
    if (OnlyEchoesNames(population.extractor(), i, a, b, likenesses[i])) likenesses[i] = Similar(0);
  }
  FindSwaps(population.extractor(), a, b, likenesses);
  return likenesses;
}

void MeasureCrowds(const Population& population, const Subject& a, const Subject& b, float scale,
                   Likenesses& likenesses) {
  const float yet_to_come =
      std::min(kUnseenHolders * std::max(scale - 1, 0.0F), kMostUnseen * scale * population.size());
  for (size_t i = 0; i < population.extractor().size(); ++i) {
    Likeness& likeness = likenesses[i];
    if (!likeness.agrees()) continue;
    const auto holders_but = [&](const Subject& subject) {
      return static_cast<float>(population.Holders(i, subject.value(i))) - !subject.is_outsider();
    };
    const float third_parties = likeness.level == Level::kExact
                                    ? holders_but(a) - !b.is_outsider()
                                    : std::max(holders_but(a), holders_but(b));
    // The similarity of prose has allowed for common words already.
    const bool is_cosine =
        likeness.level == Level::kSimilar && IsProse(population.extractor().kind(i));
    likeness.crowd =
        std::log2(1 + std::max(third_parties, 0.0F) * scale + (is_cosine ? 0 : yet_to_come));
  }
}

}  // namespace ingot::learn
