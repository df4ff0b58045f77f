#include "server/learn/emails.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "server/learn/clean.h"
#include "server/match/key_hasher.h"

namespace ingot::learn {
namespace {

constexpr size_t kMostInitials = 2;
constexpr size_t kLongestNameWord = 24;
constexpr size_t kUsualNameWords = 8;

using NameHashes = absl::InlinedVector<uint32_t, kUsualNameWords>;

void AddNameHashes(const Extractor& extractor, const Subject& subject, NameHashes& hashes) {
  for (size_t i = 0; i < extractor.size(); ++i) {
    const Value name = subject.value(i);
    if (!IsPersonName(extractor.kind(i)) || name.missing()) continue;
    hashes.push_back(name.hash());
    for (size_t word = 0; word < name.words().size(); ++word) hashes.push_back(name.words()[word]);
  }
}

// The length of the longest name that `word` starts with, or 0.
size_t LeadingName(absl::string_view word, const NameHashes& names) {
  for (size_t size = std::min(word.size(), kLongestNameWord); size > 1; --size) {
    const auto hash = static_cast<uint32_t>(KeyHasher::Extend(0, word.substr(0, size)));
    if (std::ranges::find(names, hash) != names.end()) return size;
  }
  return 0;
}

bool SpellsNames(absl::string_view mailbox, const NameHashes& names) {
  size_t initials = 0;
  bool has_name = false;
  for (absl::string_view word : SplitWords(mailbox)) {
    if (absl::ascii_isdigit(word.front())) continue;
    while (!word.empty()) {
      const size_t size = LeadingName(word, names);
      if (size == 0 && ++initials > kMostInitials) return false;
      has_name |= size > 0;
      word.remove_prefix(std::max<size_t>(size, 1));
    }
  }
  return has_name;
}

}  // namespace

bool NumberedApart(absl::string_view a, absl::string_view b) {
  constexpr absl::string_view kDigits = "0123456789";
  a = Mailbox(a);
  b = Mailbox(b);
  size_t in_a = a.find_first_of(kDigits);
  size_t in_b = b.find_first_of(kDigits);
  while (in_a < a.size() && in_b < b.size() && a[in_a] == b[in_b]) {
    in_a = a.find_first_of(kDigits, in_a + 1);
    in_b = b.find_first_of(kDigits, in_b + 1);
  }
  return in_a < a.size() || in_b < b.size();
}

bool BothSpellNames(const Extractor& extractor, size_t comparison, const Subject& a,
                    const Subject& b) {
  NameHashes names;
  AddNameHashes(extractor, a, names);
  AddNameHashes(extractor, b, names);
  return !names.empty() && SpellsNames(Mailbox(a.value(comparison).text()), names) &&
         SpellsNames(Mailbox(b.value(comparison).text()), names);
}

}  // namespace ingot::learn
