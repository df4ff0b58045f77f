// The review queue: pairs of records that may be one, and records that may be two.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "ingot/v1/queue_service.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

struct Review {
  uint32_t number = 0;
  v1::ReviewKind kind = v1::REVIEW_KIND_UNSPECIFIED;
  std::string detail;
  Nanos time = 0;
  RecordNumber record = 0;  // The older.
  RecordNumber other = 0;   // 0 if the review is about one record.
};

template <class Io>
void Code(Io& io, Review& review) {
  io(review.number, review.kind, review.detail, review.time, review.record, review.other);
}

// Files a review unless one like it is open, and returns whether it did. The records may come in
// either order, and `other` may be 0.
bool FileReview(Transaction& txn, v1::ReviewKind kind, absl::string_view detail,
                RecordNumber record, RecordNumber other);

// NotFound if it is not open.
absl::StatusOr<Review> LoadReview(Transaction& txn, int64_t number);

absl::StatusOr<std::vector<Review>> ReviewsOf(Transaction& txn, RecordNumber record);

void CloseReview(Transaction& txn, const Review& review);

// Opens a closed review again under its number, and returns whether it did: not if it no longer
// holds, or if one like it is open.
absl::StatusOr<bool> ReopenReview(Transaction& txn, const Review& review);

// Closes the reviews of a record that no longer hold: all if it is not active, and else a
// disagreement that is over, or a pair that a steward has parted.
absl::Status CloseSettledReviews(Transaction& txn, const Record& record);

// The first must_agree field in which `entity` disagrees with another of `record`, or null. A
// steward's edit is a decision, and so disagrees with nothing.
const Field* DisagreementWithin(const Rules& rules, const Record& record, const Entity& entity);

}  // namespace ingot
