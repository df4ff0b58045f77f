// Stewards' decisions on reviews, kept to say who made each and to take it back.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/queue_service.pb.h"
#include "server/hub/reviews.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Closes an open review, carries out the action and keeps the verdict.
absl::Status PassVerdict(Transaction& txn, const Review& review, v1::ReviewAction action,
                         const v1::Decision& decision);

struct Undone {
  Review review;
  v1::ReviewAction action;
};

// Leaves the records, their partings and their reviews as if the verdict had not been passed.
// Entities that joined a merged record since stay in it.
absl::StatusOr<Undone> UndoVerdict(Transaction& txn, int64_t number, const v1::Decision& decision);

// LoadReview, whose NotFound says who resolved the review, if a steward did.
absl::StatusOr<Review> LoadOpenReview(Transaction& txn, int64_t number);

}  // namespace ingot
