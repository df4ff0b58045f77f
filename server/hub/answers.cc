#include "server/hub/answers.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/digest.h"
#include "server/ledger/archive.h"

namespace ingot {
namespace {

constexpr int kForgottenPerRequest = 100;

// A source's token has ids apart, so that none can use up another's. They go by the source and not
// by the token, so that a retry is still safe when the token has been replaced.
uint64_t HashOf(const Transaction& txn, const std::string& request_id) {
  const std::string& source = txn.caller().In(txn.schema().domain()).source;
  return source.empty() ? txn.hasher().Key(KeyKind::kRequest, {request_id})
                        : txn.hasher().Key(KeyKind::kRequest, {source, request_id});
}

void Keep(Transaction& txn, uint64_t hash, uint64_t digest, const v1::IncorporateResponse& answer) {
  std::string expiry = StoreKey(Table::kAnswerExpiry, txn.now());
  AppendNumber(expiry, hash);
  txn.Put(std::move(expiry), "");
  if (txn.head().oldest_answer == 0) txn.head().oldest_answer = txn.now();
  txn.Put(StoreKey(Table::kAnswer, hash), Encode(digest, answer.SerializeAsString()));
}

// Gives the digest of its request.
absl::StatusOr<uint64_t> DecodeAnswer(absl::string_view stored, v1::IncorporateResponse& response) {
  uint64_t digest = 0;
  absl::string_view answer;
  RETURN_IF_ERROR(Decode(stored, digest, answer));
  if (response.ParseFromArray(answer.data(), answer.size())) return digest;
  return absl::DataLossError("a stored answer is damaged");
}

}  // namespace

uint64_t DigestRequest(const KeyHasher& hasher, const v1::IncorporateRequest& request) {
  uint64_t digest = hasher.Key(
      KeyKind::kContent,
      {request.source(),
       absl::StrCat(request.mode(), " ", request.time().seconds(), " ", request.time().nanos())});
  for (const v1::Entity& entity : request.entities()) {
    digest = Digest(KeyHasher::Extend(digest, entity.source()), entity);
  }
  return digest;
}

absl::StatusOr<bool> RecallAnswer(Transaction& txn, const std::string& request_id, uint64_t digest,
                                  v1::IncorporateResponse& response) {
  ASSIGN_OR_RETURN(const auto stored, txn.Get(StoreKey(Table::kAnswer, HashOf(txn, request_id))));
  if (!stored) return false;
  ASSIGN_OR_RETURN(const uint64_t first_digest, DecodeAnswer(*stored, response));
  if (first_digest != digest) {
    return absl::AlreadyExistsError(absl::StrCat(
        "request id \"", request_id, "\" was used for other content; give each request its own"));
  }
  return true;
}

void KeepAnswer(Transaction& txn, const std::string& request_id, uint64_t digest,
                v1::IncorporateResponse& response) {
  response.set_sequence(txn.sequence());
  Keep(txn, HashOf(txn, request_id), digest, response);
}

// The names follow the results as notices, which an erasure redacts.
void KeepSweep(Transaction& txn, const std::string& request_id, uint64_t digest,
               v1::IncorporateStreamResponse& response) {
  v1::IncorporateResponse packed = response.batch();
  for (const std::string& name : response.swept()) packed.add_results()->set_notice(name);
  KeepAnswer(txn, request_id, digest, packed);
  response.mutable_batch()->set_sequence(packed.sequence());
}

void UnpackSweep(v1::IncorporateStreamResponse& response) {
  auto& results = *response.mutable_batch()->mutable_results();
  const int count = results.size() / 2;
  for (int i = 0; i < count; ++i) response.add_swept(results[count + i].notice());
  results.DeleteSubrange(count, count);
}

// It is kept in the form of an answer, so that it expires with those of its load.
absl::StatusOr<Head> SettleStart(Transaction& txn, const std::string& request_id, const Head& now) {
  const uint64_t hash = KeyHasher::Extend(HashOf(txn, request_id), "start");
  ASSIGN_OR_RETURN(const auto stored, txn.Get(StoreKey(Table::kAnswer, hash)));
  v1::IncorporateResponse kept;
  if (!stored) {
    kept.set_sequence(now.next_entity);
    Keep(txn, hash, now.clock, kept);
    return now;
  }
  Head start;
  ASSIGN_OR_RETURN(start.clock, DecodeAnswer(*stored, kept));
  start.next_entity = static_cast<EntityNumber>(kept.sequence());
  return start;
}

absl::Status RedactAnswers(Transaction& txn) {
  constexpr char kRedacted[] = "an erasure has removed the details of this stored answer";
  v1::IncorporateResponse response;
  const auto redact = [&](absl::string_view key, absl::string_view stored) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const uint64_t digest, DecodeAnswer(stored, response));
    for (v1::EntityResult& result : *response.mutable_results()) {
      if (!result.notice().empty()) result.set_notice(kRedacted);
      if (!result.has_problem()) continue;
      result.mutable_problem()->clear_field();
      result.mutable_problem()->clear_value();
      result.mutable_problem()->set_message(kRedacted);
    }
    std::string redacted = Encode(digest, response.SerializeAsString());
    if (redacted != stored) txn.Put(std::string(key), std::move(redacted));
    return true;
  };
  return txn.Scan(Table::kAnswer, 0, redact);
}

absl::Status ForgetOldAnswers(Transaction& txn) {
  Nanos& oldest = txn.head().oldest_answer;
  const Nanos cutoff = txn.now() - absl::ToInt64Nanoseconds(absl::Hours(limits::kRequestIdHours));
  // Once in a transaction is enough, and a second scan would not see the first one's deletes.
  if (oldest == 0 || oldest >= cutoff || oldest != txn.base().head.oldest_answer) {
    return absl::OkStatus();
  }
  int forgotten = 0;
  Nanos last = 0;
  const Nanos first = std::exchange(oldest, txn.now());
  return txn.Scan(Table::kAnswerExpiry, first, [&](absl::string_view key, absl::string_view) {
    const Nanos time = NumberOf(key);
    if (time >= cutoff || (forgotten >= kForgottenPerRequest && time != last)) {
      oldest = time;
      return false;
    }
    txn.Delete(StoreKey(Table::kAnswer, NumberOf(key, 1)));
    txn.Delete(std::string(key));
    ++forgotten;
    last = time;
    return true;
  });
}

}  // namespace ingot
