#include "server/steward/crowds.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "base/status_macros.h"
#include "server/hub/merge_records.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"
#include "server/record/sorted.h"
#include "server/steward/decision.h"
#include "server/steward/scores.h"

namespace ingot {
namespace {

bool IsOnlyRuled(const Record& record) {
  const auto is_ruled = [](const Entity* entity) {
    return entity->link.how == Link::How::kRule || entity->link.how == Link::How::kFirst ||
           entity->link.how == Link::How::kRestored;
  };
  return absl::c_all_of(LinksOf(record), is_ruled) &&
         absl::c_none_of(record.merges, [](const MergeStep& step) { return step.rule.empty(); });
}

// For each entity, the place of the first one that linking rules lead to from it.
std::vector<size_t> PartsOf(const Rules& rules, const std::vector<const Entity*>& entities) {
  std::vector<size_t> part(entities.size());
  std::iota(part.begin(), part.end(), 0);
  for (const Pass& pass : rules.passes()) {
    if (rules.RuleOf(pass).review()) continue;
    absl::flat_hash_map<IndexKey, std::vector<std::pair<size_t, Row>>> holders;
    for (size_t i = 0; i < entities.size(); ++i) {
      for (const Row& row : rules.RowsOf(pass, Stance::kCandidate, *entities[i])) {
        holders[KeyOf(pass, row)].emplace_back(i, row);
      }
    }
    for (size_t i = 0; i < entities.size(); ++i) {
      for (const Row& row : rules.RowsOf(pass, Stance::kSeeker, *entities[i])) {
        for (const auto& [j, other] : holders[KeyOf(pass, row)]) {
          if (part[i] == part[j] || !Passes(pass, row, other)) continue;
          const auto [first, later] = std::minmax({part[i], part[j]});
          std::ranges::replace(part, later, first);
        }
      }
    }
  }
  return part;
}

}  // namespace

absl::StatusOr<int64_t> SplitCrowd(Transaction& txn, Record& record, const v1::Decision& decision) {
  ASSIGN_OR_RETURN(const std::vector<Review> reviews, ReviewsOf(txn, record.number));
  const auto crowded = std::ranges::find(reviews, v1::REVIEW_KIND_CROWDED, &Review::kind);
  if (crowded == reviews.end() || !IsOnlyRuled(record)) return 0;

  std::vector<const Entity*> links = LinksOf(record);
  SortBy(links, &Entity::number);
  const std::vector<size_t> part_of = PartsOf(txn.rules(), links);
  std::vector<EntityNumber> numbers(links.size());
  std::ranges::transform(links, numbers.begin(), &Entity::number);

  std::vector<Record*> parts(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (part_of[i] == 0) continue;
    Record*& part = parts[part_of[i]];
    if (part == nullptr) part = &txn.NewRecord();
    record.Find(numbers[i])->link = LinkBy(txn, decision, Link::How::kUnlinked, *part);
    MoveEntity(txn, numbers[i], record, *part);
  }
  std::erase(parts, nullptr);
  if (parts.empty()) return 0;
  CloseReview(txn, *crowded);
  RETURN_IF_ERROR(Recompute(txn, record, AuthorOf(Action::kRematch, decision)));
  for (Record* part : parts) {
    RETURN_IF_ERROR(Recompute(txn, *part, AuthorOf(Action::kRematch, decision, record.number)));
  }
  return std::ssize(parts);
}

}  // namespace ingot
