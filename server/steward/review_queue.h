// Stewards at the review queue. Each function is the RPC of its name.
#pragma once

#include "absl/status/status.h"
#include "ingot/v1/queue_service.pb.h"
#include "server/hub/hub.h"

namespace ingot {

absl::Status ListReviews(Hub& hub, const v1::ListReviewsRequest& request,
                         v1::ListReviewsResponse& response);
absl::Status GetReview(Hub& hub, const v1::GetReviewRequest& request,
                       v1::GetReviewResponse& response);
absl::Status ResolveReview(Hub& hub, const v1::ResolveReviewRequest& request,
                           v1::ResolveReviewResponse& response);
absl::Status UndoReview(Hub& hub, const v1::UndoReviewRequest& request,
                        v1::UndoReviewResponse& response);

}  // namespace ingot
