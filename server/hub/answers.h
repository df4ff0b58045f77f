// The first answer to each request id, stored in the commit that it reports.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// What tells one request under an id from another.
uint64_t DigestRequest(const KeyHasher& hasher, const v1::IncorporateRequest& request);

// Fills in the answer that the id got before, and returns whether it got one. AlreadyExists if
// that was for a request with another digest.
absl::StatusOr<bool> RecallAnswer(Transaction& txn, const std::string& request_id, uint64_t digest,
                                  v1::IncorporateResponse& response);

// Sets the answer's sequence too, since storing it takes one.
void KeepAnswer(Transaction& txn, const std::string& request_id, uint64_t digest,
                v1::IncorporateResponse& response);

// The same for a sweep. What RecallAnswer then gives as its `batch` is for UnpackSweep.
void KeepSweep(Transaction& txn, const std::string& request_id, uint64_t digest,
               v1::IncorporateStreamResponse& response);
void UnpackSweep(v1::IncorporateStreamResponse& response);

// The clock and the next entity's number from before the first try of the full load that begins
// with this request id. If this is that try, it keeps those of `now`.
absl::StatusOr<Head> SettleStart(Transaction& txn, const std::string& request_id, const Head& now);

// Takes from every stored answer the texts that can quote a value or name an entity. Its outcomes
// stay, so a retry is still applied only once.
absl::Status RedactAnswers(Transaction& txn);

// Drops some of the answers that are past limits::kRequestIdHours.
absl::Status ForgetOldAnswers(Transaction& txn);

}  // namespace ingot
