#include "server/steward/review_queue.h"

#include <utility>

#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/hub/reviews.h"
#include "server/ledger/archive.h"
#include "server/steward/compare.h"
#include "server/steward/decision.h"
#include "server/steward/verdicts.h"

namespace ingot {
namespace {

struct Subjects {
  Record* record = nullptr;
  Record* other = nullptr;  // Null if the review is about one.
};

absl::StatusOr<Subjects> LoadSubjects(Transaction& txn, const Review& review) {
  Subjects subjects;
  ASSIGN_OR_RETURN(subjects.record, txn.Load(review.record));
  if (review.other != 0) {
    ASSIGN_OR_RETURN(subjects.other, txn.Load(review.other));
  }
  return subjects;
}

void ShowReview(const Review& review, const Subjects& subjects,
                absl::FunctionRef<void(const Record&, v1::Record&)> show, v1::Review& out) {
  out.set_number(review.number);
  out.set_kind(review.kind);
  out.set_detail(review.detail);
  *out.mutable_create_time() = ShowTime(review.time);
  show(*subjects.record, *out.mutable_record());
  if (subjects.other != nullptr) show(*subjects.other, *out.mutable_other());
}

absl::Status ShowWhole(Hub& hub, Transaction& txn, const Review& review, const Subjects& subjects,
                       v1::Review& out) {
  ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
  const auto show = [&](const Record& record, v1::Record& to) { presenter.Show(record, to); };
  ShowReview(review, subjects, show, out);
  return absl::OkStatus();
}

}  // namespace

absl::Status ListReviews(Hub& hub, const v1::ListReviewsRequest& request,
                         v1::ListReviewsResponse& response) {
  constexpr absl::string_view kListing = "reviews";
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const PagePlace place, ReadPageToken(txn, kListing, request.page_token()));
    ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(request.page_size()));
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    const auto show = [&](const Record& record, v1::Record& out) {
      presenter.ShowBriefly(record, out);
    };
    const auto add = [&](absl::string_view key, absl::string_view stored) -> absl::StatusOr<bool> {
      if (budget.full()) {
        response.set_next_page_token(MakePageToken(txn, kListing, {.next = NumberOf(key)}));
        return false;
      }
      Review review;
      RETURN_IF_ERROR(Decode(stored, review));
      ASSIGN_OR_RETURN(const Subjects subjects, LoadSubjects(txn, review));
      v1::Review& out = *response.add_reviews();
      ShowReview(review, subjects, show, out);
      budget.Spend(out.ByteSizeLong());
      return true;
    };
    return txn.Scan(Table::kReview, place.next, add);
  });
}

absl::Status GetReview(Hub& hub, const v1::GetReviewRequest& request,
                       v1::GetReviewResponse& response) {
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Review review, LoadOpenReview(txn, request.number()));
    ASSIGN_OR_RETURN(const Subjects subjects, LoadSubjects(txn, review));
    RETURN_IF_ERROR(ShowWhole(hub, txn, review, subjects, *response.mutable_review()));
    if (subjects.other == nullptr) return absl::OkStatus();
    return ShowComparison(txn, *subjects.record, *subjects.other, *response.mutable_comparison());
  });
}

absl::Status ResolveReview(Hub& hub, const v1::ResolveReviewRequest& request,
                           v1::ResolveReviewResponse& response) {
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Review review, LoadOpenReview(txn, request.number()));
    ASSIGN_OR_RETURN(const Subjects subjects, LoadSubjects(txn, review));
    RETURN_IF_ERROR(CheckVersion(request.decision(), *subjects.record));
    if (subjects.other != nullptr) {
      RETURN_IF_ERROR(CheckVersion(ForOther(request.decision()), *subjects.other));
    }
    RETURN_IF_ERROR(PassVerdict(txn, review, request.action(), request.decision()));
    return ShowRecord(hub, txn, *subjects.record, *response.mutable_record());
  });
}

absl::Status UndoReview(Hub& hub, const v1::UndoReviewRequest& request,
                        v1::UndoReviewResponse& response) {
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Undone undone, UndoVerdict(txn, request.number(), request.decision()));
    response.set_undone(undone.action);
    ASSIGN_OR_RETURN(const Subjects subjects, LoadSubjects(txn, undone.review));
    return ShowWhole(hub, txn, undone.review, subjects, *response.mutable_review());
  });
}

}  // namespace ingot
