// The checks of a domain's smaller tables.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/feed/channel_store.h"
#include "server/hub/quarantine.h"
#include "server/hub/reviews.h"
#include "server/ledger/archive.h"
#include "server/ledger/record_codec.h"
#include "server/upkeep/audit.h"

namespace ingot {
namespace {

using CheckValue = absl::FunctionRef<absl::Status(absl::string_view key, absl::string_view value)>;

// Makes a finding of each value that `check` finds damaged, and gives the number of values.
absl::StatusOr<int64_t> CheckEach(Audit& audit, Table table, absl::string_view noun,
                                  CheckValue check) {
  int64_t count = 0;
  const auto visit = [&](absl::string_view key, absl::string_view value) -> absl::StatusOr<bool> {
    ++count;
    RETURN_IF_ERROR(
        audit.findings.AddDamage(absl::StrCat(noun, " ", NumberOf(key)), check(key, value)));
    return true;
  };
  RETURN_IF_ERROR(audit.txn.Scan(table, 0, visit));
  return count;
}

// What the index should hold of a queue's entry is what closing it would take out.
void ExpectPostingsOf(Audit& audit, absl::FunctionRef<void(Transaction&)> close) {
  Transaction scratch(audit.txn.ledger(), Transaction::Kind::kScratch, audit.hub.caller());
  close(scratch);
  for (const auto& [key, number, sketch] : scratch.index().TakeChanges().removed) {
    audit.due.Add(key, number, sketch);
  }
}

absl::Status CheckNumber(absl::string_view key, uint32_t number, uint32_t next) {
  if (number == NumberOf(key) && number < next) return absl::OkStatus();
  return absl::DataLossError("it has the wrong number");
}

absl::Status CheckIsActive(const Audit& audit, RecordNumber number) {
  ASSIGN_OR_RETURN(const auto stored, audit.txn.Get(StoreKey(Table::kRecord, number)));
  Record record;
  if (stored) RETURN_IF_ERROR(DecodeShown(*stored, record));
  return record.active() ? absl::OkStatus() : absl::DataLossError("its record is not active");
}

}  // namespace

absl::Status CheckQuarantine(Audit& audit) {
  int64_t waiting = 0;
  const auto check = [&](absl::string_view key, absl::string_view stored) -> absl::Status {
    ASSIGN_OR_RETURN(const QuarantineEntry entry, DecodeEntry(audit.txn, stored));
    waiting += entry.awaited ? 1 : 0;
    ExpectPostingsOf(audit, [&](Transaction& txn) { CloseEntry(txn, entry); });
    for (const RecordNumber candidate : entry.candidates) {
      if (candidate >= audit.head().next_record) {
        return absl::DataLossError("it names a record that does not exist");
      }
    }
    return CheckNumber(key, entry.number, audit.head().next_quarantine);
  };
  ASSIGN_OR_RETURN(const int64_t count,
                   CheckEach(audit, Table::kQuarantine, "quarantine entry", check));
  audit.findings.Count("quarantine entries", audit.head().quarantined, count);
  audit.findings.Count("entries that wait for a reference", audit.head().waiting, waiting);
  return absl::OkStatus();
}

absl::Status CheckReviews(Audit& audit) {
  const auto check = [&](absl::string_view key, absl::string_view stored) -> absl::Status {
    Review review;
    RETURN_IF_ERROR(Decode(stored, review));
    ExpectPostingsOf(audit, [&](Transaction& txn) { CloseReview(txn, review); });
    RETURN_IF_ERROR(CheckIsActive(audit, review.record));
    if (review.other != 0) RETURN_IF_ERROR(CheckIsActive(audit, review.other));
    return CheckNumber(key, review.number, audit.head().next_review);
  };
  ASSIGN_OR_RETURN(const int64_t count, CheckEach(audit, Table::kReview, "review", check));
  audit.findings.Count("reviews", audit.head().reviews, count);
  return absl::OkStatus();
}

absl::Status CheckChannels(Audit& audit) {
  ASSIGN_OR_RETURN(const std::vector<StoredChannel> channels, LoadChannels(audit.txn));
  int64_t owned = 0;
  for (const StoredChannel& channel : channels) {
    const std::string subject = "channel " + channel.name;
    if (channel.cursor > audit.snapshot().sequence()) {
      audit.findings.Add(subject, "its cursor is past the last commit");
    }
    int64_t letters = 0;
    RETURN_IF_ERROR(ScanLetters(audit.txn, channel, 0, [&](const StoredLetter&) {
      ++letters;
      return true;
    }));
    audit.findings.Count("dead letters of " + subject, channel.dead_letters, letters);
    owned += letters;
  }
  const auto pass = [](absl::string_view, absl::string_view) { return absl::OkStatus(); };
  ASSIGN_OR_RETURN(const int64_t all, CheckEach(audit, Table::kDeadLetter, "letter", pass));
  if (all != owned) audit.findings.Add("dead letters", "some belong to no channel");
  return absl::OkStatus();
}

absl::Status CheckAnswers(Audit& audit) {
  const auto check_answer = [](absl::string_view, absl::string_view stored) -> absl::Status {
    uint64_t digest = 0;
    absl::string_view answer;
    return Decode(stored, digest, answer);
  };
  ASSIGN_OR_RETURN(const int64_t answers, CheckEach(audit, Table::kAnswer, "answer", check_answer));
  int64_t expiring = 0;
  const auto check_expiry = [&](absl::string_view key, absl::string_view) -> absl::Status {
    ASSIGN_OR_RETURN(const auto answer, audit.txn.Get(StoreKey(Table::kAnswer, NumberOf(key, 1))));
    const Nanos oldest = audit.head().oldest_answer;
    expiring += answer && oldest != 0 && static_cast<Nanos>(NumberOf(key)) >= oldest ? 1 : 0;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(CheckEach(audit, Table::kAnswerExpiry, "expiry", check_expiry).status());
  if (expiring < answers) audit.findings.Add("answers", "some would never be forgotten");
  return absl::OkStatus();
}

absl::Status CheckModels(Audit& audit) {
  for (int64_t version = 1; version < audit.head().model_version; ++version) {
    RETURN_IF_ERROR(audit.hub.caller().CheckWaiting());
    RETURN_IF_ERROR(audit.findings.AddDamage(
        "models", audit.txn.ledger().ModelAt(audit.txn.base(), version).status()));
  }
  return absl::OkStatus();
}

}  // namespace ingot
