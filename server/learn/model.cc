#include "server/learn/model.h"

#include <algorithm>
#include <cmath>

namespace ingot::learn {
namespace {

float Interpolate(const std::vector<float>& points, float at) {
  at = std::clamp<float>(at, 0, points.size() - 1);
  const size_t below = at;
  const size_t above = std::min(below + 1, points.size() - 1);
  return points[below] + (at - below) * (points[above] - points[below]);
}

// Lessens the bits that only repeat what a stronger comparison said, and returns the sum.
float Discount(const Model& model, Evidence& evidence) {
  const auto& alone = evidence.alone;
  evidence.bits = alone;
  float sum = 0;
  for (size_t i = 0; i < model.weights.size(); ++i) {
    float& bits = evidence.bits[i];
    if (bits == 0) continue;
    for (const Overlap& overlap : model.weights[i].overlaps) {
      const float other = alone[overlap.with];
      const bool is_stronger =
          std::abs(other) > std::abs(alone[i]) || (other == alone[i] && overlap.with < i);
      if (!is_stronger) continue;
      if (other < 0) {
        if (bits < 0) bits = std::max(bits, overlap.differ);
      } else if (evidence.likenesses[overlap.with].agrees()) {
        bits = std::min(bits, overlap.agree);
      }
    }
    sum += bits;
  }
  return sum;
}

// The score against being relatives, fellow tenants or branches. Those share nearly everything, so
// only what differs and their own codes can tell.
float AgainstLookalikes(const Model& model, const Evidence& evidence) {
  const bool of_people = model.extractor.Has(IsPersonal);
  float bits = 0;
  bool is_in_doubt = false;
  for (size_t i = 0; i < model.weights.size(); ++i) {
    const Kind kind = model.extractor.kind(i);
    const Likeness& likeness = evidence.likenesses[i];
    const bool is_defining = of_people ? IsPersonal(kind) : IsNaming(kind) || IsAddress(kind);
    const bool is_apart = is_defining && likeness.differs();
    is_in_doubt |= is_apart;
    if (is_apart || IsOwnCode(kind)) {
      bits +=
          likeness.level == Level::kExact ? evidence.alone[i] : std::min(evidence.bits[i], 0.0F);
    }
  }
  return is_in_doubt ? *model.lookalikes + bits : std::numeric_limits<float>::infinity();
}

}  // namespace

float Weights::Of(const Likeness& likeness) const {
  if (likeness.level == Level::kMissing) return 0;
  // Past the last step, twice the holders are half the evidence.
  const float beyond = std::max(likeness.crowd - kCrowdStep * (exact.size() - 1), 0.0F);
  const float if_equal = std::max(Interpolate(exact, likeness.crowd / kCrowdStep) - beyond, 0.0F);
  const float most = std::max(if_equal - kNearMissBits, 0.0F);
  switch (likeness.level) {
    case Level::kExact:
      return if_equal;
    case Level::kTypo:
      return std::min(typo, most);
    case Level::kPart:
      return std::min(part, most);
    case Level::kTwoTypos:
      return std::min(two_typos, most);
    case Level::kSwapped:
      return std::min(swapped, most);
    default:
      return std::min(Interpolate(similar, likeness.similarity * similar.size() - 0.5F), most);
  }
}

Evidence Weigh(const Model& model, const Likenesses& likenesses) {
  Evidence evidence{.likenesses = likenesses};
  for (size_t i = 0; i < model.weights.size(); ++i) {
    evidence.alone[i] = model.weights[i].Of(likenesses[i]);
  }
  return evidence;
}

void AddUp(const Model& model, Score& score) {
  score.total = score.prior + score.same_source + Discount(model, score.evidence);
  if (!model.lookalikes) return;
  score.lookalikes = std::min(AgainstLookalikes(model, score.evidence) - score.total, 0.0F);
  score.total += score.lookalikes;
}

}  // namespace ingot::learn
