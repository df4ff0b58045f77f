#include "server/steward/scores.h"

#include <array>
#include <cmath>
#include <deque>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "base/masked.h"
#include "base/text.h"
#include "server/hub/mask.h"

namespace ingot {
namespace {

constexpr int kValuesShown = 3;
constexpr size_t kValueBytes = 100;

// In the order of learn::Level.
constexpr std::array kLevelNames = {"missing",   "exact",   "typo",   "part",
                                    "two_typos", "swapped", "similar"};

double Rounded(float bits) { return std::round(bits * 100.0) / 100; }

void ShowValues(const Transaction& txn, const learn::Input& input,
                const std::vector<const Entity*>& entities,
                google::protobuf::RepeatedPtrField<std::string>& out) {
  for (const Entity* entity : entities) {
    std::vector<absl::string_view> parts;
    for (const std::string& path : input.fields) {
      const absl::string_view part =
          LearnableValue(txn.rules(), *entity, *txn.schema().FindPath(path));
      if (!part.empty()) parts.push_back(part);
    }
    std::string value = Shorten(absl::StrJoin(parts, " "), kValueBytes);
    if (!value.empty() && !absl::c_linear_search(out, value)) out.Add(std::move(value));
    if (out.size() == kValuesShown) return;
  }
}

}  // namespace

std::vector<const Entity*> LinksOf(const Record& record, const Entity* except) {
  std::vector<const Entity*> links;
  for (const Entity& entity : record.entities) {
    if (entity.is_link() && &entity != except) links.push_back(&entity);
  }
  return links;
}

absl::Status ShowScore(Transaction& txn, const std::vector<const Entity*>& ours,
                       const std::vector<const Entity*>& theirs, v1::Score& out) {
  return txn.UseMatcher([&](const learn::Matcher& matcher) {
    std::deque<std::string> features;  // Of entities that the matcher does not hold.
    const auto subjects_of = [&](const std::vector<const Entity*>& entities) {
      std::vector<learn::Subject> subjects;
      subjects.reserve(entities.size());
      for (const Entity* entity : entities) {
        subjects.push_back(
            matcher.population().Holds(entity->number)
                ? matcher.population()[entity->number]
                : learn::Subject{SourceNumber(entity->source),
                                 features.emplace_back(txn.learned()->FeaturesOf(*entity))});
      }
      return subjects;
    };
    const learn::Score score = matcher.ScoreOf(subjects_of(ours), subjects_of(theirs));
    out.set_total(Rounded(score.total));
    out.set_prior(Rounded(score.prior));
    out.set_same_source(Rounded(score.same_source));
    out.set_lookalikes(Rounded(score.lookalikes));
    out.set_link(Rounded(matcher.model().link));
    out.set_review(Rounded(matcher.model().review));

    const Mask mask = Mask::ForToday(txn.caller(), txn.schema());
    const auto is_hidden = [&](const std::string& path) {
      return mask.Hides(*txn.schema().FindPath(path));
    };
    const std::vector<learn::Input>& inputs = matcher.model().extractor.inputs();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const learn::Likeness& likeness = score.evidence.likenesses[i];
      v1::Share& share = *out.add_shares();
      share.mutable_fields()->Assign(inputs[i].fields.begin(), inputs[i].fields.end());
      // How two values compare, and how rare they are, would tell of them.
      if (absl::c_any_of(inputs[i].fields, is_hidden)) {
        share.set_level(kMaskedText);
        continue;
      }
      share.set_level(likeness.differs() ? "different"
                                         : kLevelNames.at(static_cast<size_t>(likeness.level)));
      share.set_bits(Rounded(score.evidence.bits[i]));
      ShowValues(txn, inputs[i], ours, *share.mutable_values());
      ShowValues(txn, inputs[i], theirs, *share.mutable_other_values());
    }
    return absl::OkStatus();
  });
}

}  // namespace ingot
