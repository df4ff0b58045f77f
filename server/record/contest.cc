#include "server/record/contest.h"

#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "server/model/scalar.h"
#include "server/record/item_key.h"

namespace ingot {
namespace {

class Judge {
 public:
  Judge(const Field& field, absl::Span<const Contender> contenders) : field_(field) {
    if (field.spec->survive() != v1::SURVIVE_FREQUENT) return;
    for (const Contender& each : contenders) ++votes_[{Rank(each), each.content}];
  }

  // Why `a` loses to `b`, or none if it wins.
  std::optional<Reason> Loses(const Contender& a, const Contender& b) const {
    const auto verdict = [](bool loses, Reason why) {
      return loses ? std::optional(why) : std::nullopt;
    };
    if (a.placeholder != b.placeholder) return verdict(a.placeholder, Reason::kPlaceholder);
    if (const int behind = Rank(a) - Rank(b)) return verdict(behind > 0, Reason::kRank);
    if (const int64_t lead = Lead(a, b)) return verdict(lead < 0, Reason::kStrategy);
    return verdict(a.turn < b.turn, Reason::kRecency);
  }

 private:
  int Rank(const Contender& contender) const { return field_.RankOf(contender.entity->source); }

  // Positive if the field's strategy prefers `a`.
  int64_t Lead(const Contender& a, const Contender& b) const {
    switch (field_.spec->survive()) {
      case v1::SURVIVE_OLDEST:
        return int{a.turn.time < b.turn.time} - int{a.turn.time > b.turn.time};
      case v1::SURVIVE_FREQUENT:
        return votes_.at({Rank(a), a.content}) - votes_.at({Rank(b), b.content});
      case v1::SURVIVE_LONGEST:
        return a.length - b.length;
      case v1::SURVIVE_FULLEST:
        return a.values - b.values;
      case v1::SURVIVE_MAX:
        return CompareScalars(field_, a.content, b.content);
      case v1::SURVIVE_MIN:
        return CompareScalars(field_, b.content, a.content);
      default:
        return 0;
    }
  }

  const Field& field_;
  absl::flat_hash_map<std::pair<int, absl::string_view>, int> votes_;
};

}  // namespace

void Contender::Add(const Field& field, FieldNumber member, absl::string_view value) {
  if (!SaysNothing(value)) {
    placeholder = false;
    ++values;
  }
  switch (field.spec->survive()) {
    case v1::SURVIVE_LONGEST:
      // A collection's length is its number of items, whose keys are added under its own number.
      length += field.is_collection() ? member == field.number : CountChars(value);
      break;
    case v1::SURVIVE_FREQUENT:
      absl::StrAppend(&content, member, ":", value, absl::string_view(&kKeySeparator, 1));
      break;
    case v1::SURVIVE_MAX:
    case v1::SURVIVE_MIN:
      content = std::string(value);
      break;
    default:
      break;
  }
}

size_t Decide(const Field& field, absl::Span<const Contender> contenders, absl::string_view key,
              Losses* losses) {
  if (contenders.size() == 1) return 0;
  const Judge judge(field, contenders);
  size_t best = 0;
  for (size_t i = 1; i < contenders.size(); ++i) {
    if (judge.Loses(contenders[best], contenders[i])) best = i;
  }
  for (size_t i = 0; losses != nullptr && i < contenders.size(); ++i) {
    if (const std::optional<Reason> why = judge.Loses(contenders[i], contenders[best])) {
      losses->push_back(
          {&field, std::string(key), contenders[i].entity, contenders[best].entity, *why});
    }
  }
  return best;
}

bool SaysNothing(absl::string_view value) {
  return absl::EqualsIgnoreCase(value, "n/a") || absl::EqualsIgnoreCase(value, "null") ||
         absl::EqualsIgnoreCase(value, "undefined");
}

}  // namespace ingot
