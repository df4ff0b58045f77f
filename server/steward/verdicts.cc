#include "server/steward/verdicts.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/status_macros.h"
#include "server/hub/merge_records.h"
#include "server/ledger/archive.h"
#include "server/record/sorted.h"
#include "server/steward/decision.h"
#include "server/steward/merging.h"

namespace ingot {

// It holds no reason, which might tell of a record that is later erased.
struct ReviewVerdict {
  Review review;
  v1::ReviewAction action = v1::REVIEW_ACTION_UNSPECIFIED;
  std::string actor;
  std::string caller;
  Nanos time = 0;
  Nanos merge_arrival = 0;
  std::vector<EntityNumber> parted;  // The entities that were kept apart,
  std::vector<EntityNumber> from;    // and those that they were kept from.
  std::vector<Review> closed;        // The records' other reviews that it closed,
  std::vector<uint32_t> filed;       // and those that it filed in their place.
};

template <class Io>
void Code(Io& io, ReviewVerdict& verdict) {
  io(verdict.review, verdict.action, verdict.actor, verdict.caller, verdict.time,
     verdict.merge_arrival, verdict.parted, verdict.from, verdict.closed, verdict.filed);
}

namespace {

absl::StatusOr<std::optional<ReviewVerdict>> FindVerdict(Transaction& txn, int64_t number) {
  ASSIGN_OR_RETURN(const auto stored, txn.Get(StoreKey(Table::kVerdict, number)));
  if (!stored) return std::nullopt;
  ReviewVerdict verdict;
  RETURN_IF_ERROR(Decode(*stored, verdict));
  return verdict;
}

std::vector<EntityNumber> EntityNumbersOf(const Record& record) {
  std::vector<EntityNumber> numbers;
  numbers.reserve(record.entities.size());
  for (const Entity& entity : record.entities) numbers.push_back(entity.number);
  SortUnique(numbers);
  return numbers;
}

absl::Status DecideOnPair(Transaction& txn, const v1::Decision& decision, ReviewVerdict& verdict) {
  ASSIGN_OR_RETURN(Record * record, txn.Load(verdict.review.record));
  ASSIGN_OR_RETURN(Record * other, txn.Load(verdict.review.other));
  ASSIGN_OR_RETURN(std::vector<Review> before, ReviewsOf(txn, record->number));
  ASSIGN_OR_RETURN(const std::vector<Review> others, ReviewsOf(txn, other->number));
  before.insert(before.end(), others.begin(), others.end());
  const uint32_t first_filed = txn.head().next_review;

  if (verdict.action == v1::REVIEW_ACTION_KEEP_APART) {
    verdict.parted = EntityNumbersOf(*record);
    verdict.from = EntityNumbersOf(*other);
    RETURN_IF_ERROR(PartForGood(txn, *record, *other, decision));
  } else {
    RETURN_IF_ERROR(MergeRecords(txn, *record, *other, AuthorOf(Action::kMerge, decision)));
    verdict.merge_arrival = record->merges.back().arrival;
  }

  for (uint32_t number = first_filed; number < txn.head().next_review; ++number) {
    verdict.filed.push_back(number);
  }
  for (Review& review : before) {
    ASSIGN_OR_RETURN(const auto stored, txn.Get(StoreKey(Table::kReview, review.number)));
    if (!stored) verdict.closed.push_back(std::move(review));
  }
  return absl::OkStatus();
}

absl::Status Overtaken(const ReviewVerdict& verdict, absl::string_view why) {
  return absl::FailedPreconditionError(
      absl::StrCat("the decision on review ", verdict.review.number, " cannot be undone: ", why));
}

absl::Status Unpart(Transaction& txn, Record& record, const ReviewVerdict& verdict) {
  for (const EntityNumber number : verdict.parted) {
    Entity* entity = record.Find(number);
    if (entity == nullptr) return Overtaken(verdict, "an entity has left its record since");
    const auto parting = std::ranges::find(entity->partings, verdict.from, &Parting::from);
    if (parting == entity->partings.end()) return Overtaken(verdict, "it no longer stands");
    entity->partings.erase(parting);
  }
  txn.Save(record);
  return absl::OkStatus();
}

absl::Status RestoreOtherReviews(Transaction& txn, const ReviewVerdict& verdict) {
  for (const uint32_t number : verdict.filed) {
    const absl::StatusOr<Review> filed = LoadReview(txn, number);
    if (absl::IsNotFound(filed.status())) continue;
    RETURN_IF_ERROR(filed.status());
    CloseReview(txn, *filed);
  }
  for (const Review& review : verdict.closed) RETURN_IF_ERROR(ReopenReview(txn, review).status());
  return absl::OkStatus();
}

}  // namespace

absl::Status PassVerdict(Transaction& txn, const Review& review, v1::ReviewAction action,
                         const v1::Decision& decision) {
  if (action == v1::REVIEW_ACTION_UNSPECIFIED || !v1::ReviewAction_IsValid(action)) {
    return absl::InvalidArgumentError("say whether to merge, keep apart or dismiss");
  }
  if (action != v1::REVIEW_ACTION_DISMISS && review.other == 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "review ", review.number,
        " is about one record; unlink the entities that do not belong, or dismiss it"));
  }
  ReviewVerdict verdict = {review, action, ActorOf(decision), txn.caller().name, txn.now()};
  CloseReview(txn, review);
  if (action != v1::REVIEW_ACTION_DISMISS) RETURN_IF_ERROR(DecideOnPair(txn, decision, verdict));
  txn.Put(StoreKey(Table::kVerdict, review.number), Encode(verdict));
  return absl::OkStatus();
}

absl::StatusOr<Undone> UndoVerdict(Transaction& txn, int64_t number, const v1::Decision& decision) {
  ASSIGN_OR_RETURN(const std::optional<ReviewVerdict> verdict, FindVerdict(txn, number));
  if (!verdict) {
    return absl::NotFoundError(absl::StrCat("review ", number, " has no decision to undo"));
  }
  ASSIGN_OR_RETURN(Record * record, txn.Load(verdict->review.record));
  RETURN_IF_ERROR(CheckVersion(decision, *record));
  if (!record->active()) return Overtaken(*verdict, "its record is no longer active");
  if (verdict->action == v1::REVIEW_ACTION_MERGE) {
    if (record->merges.empty() || record->merges.back().arrival != verdict->merge_arrival) {
      return Overtaken(*verdict, "it is no longer the record's latest merge");
    }
    RETURN_IF_ERROR(TakeBackMerge(txn, *record, decision).status());
  } else if (verdict->action == v1::REVIEW_ACTION_KEEP_APART) {
    RETURN_IF_ERROR(Unpart(txn, *record, *verdict));
  }
  RETURN_IF_ERROR(RestoreOtherReviews(txn, *verdict));
  ASSIGN_OR_RETURN(const bool reopened, ReopenReview(txn, verdict->review));
  if (!reopened) return Overtaken(*verdict, "its question has been settled or filed again since");
  txn.Delete(StoreKey(Table::kVerdict, number));
  return Undone{verdict->review, verdict->action};
}

absl::StatusOr<Review> LoadOpenReview(Transaction& txn, int64_t number) {
  absl::StatusOr<Review> review = LoadReview(txn, number);
  if (!absl::IsNotFound(review.status())) return review;
  ASSIGN_OR_RETURN(const std::optional<ReviewVerdict> verdict, FindVerdict(txn, number));
  if (!verdict) return review;
  const char* done = verdict->action == v1::REVIEW_ACTION_MERGE        ? "merged"
                     : verdict->action == v1::REVIEW_ACTION_KEEP_APART ? "kept apart"
                                                                       : "dismissed";
  const bool names_token = !verdict->caller.empty() && verdict->caller != verdict->actor;
  return absl::NotFoundError(
      absl::StrCat(review.status().message(), ": ", done, " by ", verdict->actor,
                   names_token ? absl::StrCat(" (token ", verdict->caller, ")") : "", " at ",
                   absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixNanos(verdict->time),
                                    absl::UTCTimeZone())));
}

}  // namespace ingot
