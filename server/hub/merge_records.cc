#include "server/hub/merge_records.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"
#include "server/record/constraints.h"
#include "server/record/sorted.h"
#include "server/record/survive.h"

namespace ingot {
namespace {

// What `survivor` would be with `other` in it.
Record Combined(const Record& survivor, const Record& other, MergeStep step) {
  Record combined = survivor;
  for (Entity entity : other.entities) {
    NoteFormer(entity, other);
    combined.Add(std::move(entity));
  }
  // A merge overrides an earlier parting.
  absl::flat_hash_set<EntityNumber> together;
  for (const Entity& entity : combined.entities) together.insert(entity.number);
  for (Entity& entity : combined.entities) {
    for (Parting& parting : entity.partings) {
      std::erase_if(parting.from, [&](EntityNumber each) { return together.contains(each); });
    }
    std::erase_if(entity.partings, [](const Parting& parting) { return parting.from.empty(); });
  }
  combined.merges.insert(combined.merges.end(), other.merges.begin(), other.merges.end());
  combined.merges.push_back(std::move(step));
  SortBy(combined.merges, &MergeStep::arrival);
  return combined;
}

// The other record's open questions are the survivor's now.
absl::Status InheritReviews(Transaction& txn, const Record& survivor, const Record& other) {
  ASSIGN_OR_RETURN(const std::vector<Review> reviews, ReviewsOf(txn, other.number));
  for (const Review& review : reviews) {
    CloseReview(txn, review);
    const RecordNumber partner = review.record == other.number ? review.other : review.record;
    if (partner != survivor.number)
      FileReview(txn, review.kind, review.detail, survivor.number, partner);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status MergeRecords(Transaction& txn, Record& survivor, Record& other, Authorship authorship,
                          Grounds grounds) {
  Record combined =
      Combined(survivor, other,
               {survivor.number, other.number, txn.NextArrival(), std::move(grounds.rule),
                authorship.by, authorship.reason, grounds.score});
  if (const MaybeProblem problem =
          CheckLimits(txn.schema(), combined, Compute(txn.schema(), combined))) {
    return absl::FailedPreconditionError(absl::StrCat("cannot merge: ", problem->Message()));
  }
  RETURN_IF_ERROR(InheritReviews(txn, survivor, other));
  for (const Entity& entity : other.entities) txn.index().Place(entity.number, survivor.number);
  survivor = std::move(combined);
  other.entities.clear();
  other.merges.clear();
  other.merged_into = survivor.number;

  authorship.other = survivor.number;
  RETURN_IF_ERROR(Recompute(txn, other, authorship));
  authorship.other = other.number;
  return Recompute(txn, survivor, std::move(authorship));
}

void MoveEntity(Transaction& txn, EntityNumber number, Record& from, Record& to) {
  Entity entity = from.Remove(number);
  NoteFormer(entity, from);
  txn.Insert(to, std::move(entity));
}

}  // namespace ingot
