#include "server/learn/impression.h"

#include <algorithm>

namespace ingot::learn {
namespace {

constexpr float kNearlyEqual = 0.8;
constexpr float kDoubtful = 0.6;

struct Count {
  void Add(bool differs) {
    ++compared;
    differing += differs;
  }

  int compared = 0;
  int differing = 0;
};

}  // namespace

Impression ImpressionOf(const Extractor& extractor, const Likenesses& likenesses) {
  Impression impression;
  Count all;
  Count names;
  int doubts = 0;
  bool name_in_doubt = false;
  bool vouched_for = false;
  bool moved = false;
  for (size_t i = 0; i < extractor.size(); ++i) {
    const Kind kind = extractor.kind(i);
    const Likeness& likeness = likenesses[i];
    if (likeness.level == Level::kMissing || IsIncidental(kind)) continue;
    const float similarity = likeness.level == Level::kSimilar ? likeness.similarity : 1;
    all.Add(likeness.differs());
    if (IsNaming(kind)) names.Add(likeness.differs());
    moved |= IsAddress(kind) && likeness.differs();
    doubts += similarity < kDoubtful;
    name_in_doubt |= IsNaming(kind) && similarity < kDoubtful;
    impression.copy &= likeness.level == Level::kExact;
    vouched_for |= IsOwnCode(kind) && likeness.level == Level::kExact;
    if (IsProse(kind)) {
      impression.title = std::min(similarity, impression.title.value_or(1));
    } else {
      impression.flawless &= similarity >= kNearlyEqual;
    }
  }
  const bool names_differ = names.compared > 0 && names.differing == names.compared;
  impression.unrelated =
      names_differ && extractor.Has([](Kind kind) { return kind == Kind::kTitle; });
  impression.copy &= names.compared > 0;
  impression.flawless &= all.compared > 0;
  const bool is_branch = moved && !extractor.Has(IsPersonal);
  impression.doubtful = ((name_in_doubt || is_branch) && !vouched_for) || 3 * doubts > all.compared;
  impression.plainly_different =
      ((names_differ || is_branch) && !vouched_for) || 2 * all.differing > all.compared;
  return impression;
}

}  // namespace ingot::learn
