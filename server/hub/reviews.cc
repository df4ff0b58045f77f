#include "server/hub/reviews.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/ledger/archive.h"

namespace ingot {
namespace {

IndexKey RecordKey(const Transaction& txn, RecordNumber record) {
  return txn.hasher().Key(KeyKind::kReviewOf, record);
}

// The same for two reviews of one pair, or of one kind on one record.
IndexKey SubjectKey(const Transaction& txn, const Review& review) {
  const uint64_t subject =
      review.other != 0 ? uint64_t{review.other} << 32 : static_cast<uint64_t>(review.kind);
  return KeyHasher::Extend(RecordKey(txn, review.record), subject);
}

std::vector<IndexKey> KeysOf(const Transaction& txn, const Review& review) {
  std::vector<IndexKey> keys = {SubjectKey(txn, review), RecordKey(txn, review.record)};
  if (review.other != 0) keys.push_back(RecordKey(txn, review.other));
  return keys;
}

absl::StatusOr<bool> IsSettled(Transaction& txn, const Review& review, const Record& record) {
  if (!record.active()) return true;
  if (review.kind == v1::REVIEW_KIND_DISAGREEMENT) {
    return absl::c_none_of(record.entities, [&](const Entity& entity) {
      return DisagreementWithin(txn.rules(), record, entity) != nullptr;
    });
  }
  if (review.other == 0) return false;
  ASSIGN_OR_RETURN(const Record* other,
                   txn.Load(review.other == record.number ? review.record : review.other));
  return !other->active() || Parted(record, *other) != nullptr;
}

void OpenReview(Transaction& txn, const Review& review) {
  ++txn.head().reviews;
  for (const IndexKey key : KeysOf(txn, review)) txn.index().Add(key, review.number);
  txn.Put(StoreKey(Table::kReview, review.number), Encode(review));
}

}  // namespace

bool FileReview(Transaction& txn, v1::ReviewKind kind, absl::string_view detail,
                RecordNumber record, RecordNumber other) {
  if (other != 0 && other < record) std::swap(record, other);
  Review review{0, kind, Shorten(detail, limits::kKiB), txn.now(), record, other};
  if (txn.index().Count(SubjectKey(txn, review)) > 0) return false;
  review.number = txn.head().next_review++;
  OpenReview(txn, review);
  return true;
}

absl::StatusOr<Review> LoadReview(Transaction& txn, int64_t number) {
  ASSIGN_OR_RETURN(const auto stored, txn.Get(StoreKey(Table::kReview, number)));
  if (!stored) {
    const bool was = number > 0 && number < txn.head().next_review;
    return absl::NotFoundError(
        absl::StrCat("review ", number, was ? " has already been resolved" : " does not exist"));
  }
  Review review;
  RETURN_IF_ERROR(Decode(*stored, review));
  return review;
}

absl::StatusOr<std::vector<Review>> ReviewsOf(Transaction& txn, RecordNumber record) {
  std::vector<Review> reviews;
  if (txn.head().reviews == 0) return reviews;
  for (const uint32_t number : txn.index().Find(RecordKey(txn, record))) {
    absl::StatusOr<Review> review = LoadReview(txn, number);
    if (absl::IsNotFound(review.status())) continue;  // The index is ahead of a dry run.
    RETURN_IF_ERROR(review.status());
    if (review->record == record || review->other == record) reviews.push_back(*std::move(review));
  }
  return reviews;
}

void CloseReview(Transaction& txn, const Review& review) {
  --txn.head().reviews;
  for (const IndexKey key : KeysOf(txn, review)) txn.index().Remove(key, review.number);
  txn.Delete(StoreKey(Table::kReview, review.number));
}

absl::StatusOr<bool> ReopenReview(Transaction& txn, const Review& review) {
  ASSIGN_OR_RETURN(const Record* record, txn.Load(review.record));
  ASSIGN_OR_RETURN(const bool settled, IsSettled(txn, review, *record));
  if (settled || txn.index().Count(SubjectKey(txn, review)) > 0) return false;
  OpenReview(txn, review);
  return true;
}

absl::Status CloseSettledReviews(Transaction& txn, const Record& record) {
  ASSIGN_OR_RETURN(const std::vector<Review> reviews, ReviewsOf(txn, record.number));
  for (const Review& review : reviews) {
    ASSIGN_OR_RETURN(const bool settled, IsSettled(txn, review, record));
    if (settled) CloseReview(txn, review);
  }
  return absl::OkStatus();
}

const Field* DisagreementWithin(const Rules& rules, const Record& record, const Entity& entity) {
  if (rules.must_agree().empty() || !entity.is_link()) return nullptr;
  for (const Entity& other : record.entities) {
    if (!other.is_link()) continue;
    if (const Field* field = rules.Disagreement({&entity, 1}, {&other, 1})) return field;
  }
  return nullptr;
}

}  // namespace ingot
