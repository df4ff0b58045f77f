#include "server/feed/delivery.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/limits.h"
#include "base/masked.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/feed/channel_store.h"
#include "server/hub/blocks.h"
#include "server/hub/lookup.h"
#include "server/hub/outranked.h"
#include "server/hub/presenter.h"
#include "server/hub/record_encoder.h"
#include "server/ledger/log_scan.h"

namespace ingot {
namespace {

constexpr absl::Duration kLongestWait = absl::Seconds(limits::kFetchWaitSeconds);

absl::StatusOr<PageLimits> LimitsOf(const v1::FetchEventsRequest& request) {
  if (request.page_size() < 0) return absl::InvalidArgumentError("page_size is negative");
  const size_t asked = request.page_size() == 0 ? limits::kDefaultPageSize : request.page_size();
  return PageLimits{std::min(asked, limits::kPageSize), limits::kPageBytes};
}

absl::StatusOr<std::chrono::steady_clock::time_point> EndOfWait(
    const v1::FetchEventsRequest& request) {
  const absl::Duration wait =
      absl::Seconds(request.wait().seconds()) + absl::Nanoseconds(request.wait().nanos());
  if (wait < absl::ZeroDuration()) return absl::InvalidArgumentError("wait is negative");
  return std::chrono::steady_clock::now() + absl::ToChronoNanoseconds(std::min(wait, kLongestWait));
}

// Moves the cursor past changes that are not for the channel, which no consumer would acknowledge.
absl::Status PassOver(Hub& hub, const std::string& domain, const StoredChannel& fetched,
                      uint64_t sequence) {
  return hub.Write(domain, [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(StoredChannel channel, LoadChannel(txn, fetched.name));
    if (channel.number == fetched.number && channel.cursor < sequence) {
      channel.cursor = sequence;
      SaveChannel(txn, channel);
    }
    return absl::OkStatus();
  });
}

struct Change {
  uint64_t sequence = UINT64_MAX;  // If there is none.
  RecordNumber record = 0;
};

// The first after a sequence that may be an event of the channel.
absl::StatusOr<Change> NextChange(const Transaction& txn, const StoredChannel& channel,
                                  uint64_t after) {
  ASSIGN_OR_RETURN(const auto entry, NextLogEntry(*txn.base().snapshot, after));
  const Change logged = entry ? Change{entry->sequence, entry->record} : Change();
  if (channel.source.empty()) return logged;
  ASSIGN_OR_RETURN(const std::vector<Outranked> writes, OutrankedAfter(txn, after, 1));
  if (writes.empty() || writes.front().sequence > logged.sequence) return logged;
  return Change{writes.front().sequence, writes.front().record};
}

// A reason may quote the event, so one that comes after an erasure fares as it would have before.
absl::StatusOr<std::optional<StoredLetter>> AfterErasures(Transaction& txn, StoredLetter letter) {
  if (txn.head().rewrites == 0) return letter;
  ASSIGN_OR_RETURN(const Record* record, txn.Load(letter.record));
  LogReader log(*txn.base().snapshot);
  for (uint64_t sequence = record->trail.sequences.back(); sequence > letter.sequence;) {
    ASSIGN_OR_RETURN(const LogEntry later, log.Read(sequence));
    if (later.after == State::kErased) return std::nullopt;
    if (later.authorship.action == Action::kErase) letter.reason = std::string(kErasedMark);
    sequence = later.previous;
  }
  return letter;
}

// None if its event has been erased or pruned since it was fetched.
absl::StatusOr<std::optional<StoredLetter>> ReadLetter(Transaction& txn,
                                                       const StoredChannel& channel,
                                                       const v1::DeadLetter& letter,
                                                       int64_t acknowledged) {
  if (letter.sequence() > 0 && letter.sequence() <= acknowledged) {
    ASSIGN_OR_RETURN(const Change change, NextChange(txn, channel, letter.sequence() - 1));
    if (std::cmp_equal(change.sequence, letter.sequence())) {
      return AfterErasures(txn, {change.sequence, change.record, txn.now(),
                                 Shorten(letter.reason(), limits::kReasonBytes)});
    }
    if (txn.head().rewrites > 0) return std::nullopt;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("a dead letter has the sequence ", letter.sequence(),
                   ", which is that of no event up to ", acknowledged));
}

}  // namespace

absl::Status FetchEvents(Hub& hub, const v1::FetchEventsRequest& request,
                         const CheckCaller& check_caller, v1::FetchEventsResponse& response) {
  ASSIGN_OR_RETURN(const PageLimits page, LimitsOf(request));
  ASSIGN_OR_RETURN(const auto end_of_wait, EndOfWait(request));
  ASSIGN_OR_RETURN(Domain * domain, hub.Find(request.domain()));
  StoredChannel channel;
  uint64_t after = 0;
  bool passed_over = false;
  while (true) {
    RETURN_IF_ERROR(check_caller());
    // Meanwhile it may have been acknowledged, deleted or made anew.
    const uint64_t number = channel.number;
    RETURN_IF_ERROR(hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
      ASSIGN_OR_RETURN(channel, LoadChannel(txn, request.channel()));
      return absl::OkStatus();
    }));
    after = channel.number == number ? std::max(after, channel.cursor) : channel.cursor;

    Events events;
    ASSIGN_OR_RETURN(const PageEnd end,
                     ReadPage(hub, *domain, channel.Settings(), after, page, events));
    after = end.sequence;
    passed_over |= end.passed_over;
    response.set_sequence(static_cast<int64_t>(after));
    for (std::string& event : events) {
      AddEncoded(response, v1::FetchEventsResponse::kEventsFieldNumber, std::move(event));
    }
    if (!events.empty()) return absl::OkStatus();
    if (!end.caught_up) continue;
    if (std::chrono::steady_clock::now() >= end_of_wait) break;
    RETURN_IF_ERROR(AwaitCommit(*domain, after));
  }
  return passed_over ? PassOver(hub, request.domain(), channel, after) : absl::OkStatus();
}

absl::Status AcknowledgeEvents(Hub& hub, const v1::AcknowledgeEventsRequest& request,
                               v1::AcknowledgeEventsResponse& response) {
  if (std::cmp_greater(request.dead_letters_size(), limits::kPageSize)) {
    return absl::InvalidArgumentError(
        absl::StrCat("one call takes up to ", limits::kPageSize, " dead letters"));
  }
  return hub.Write(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(StoredChannel channel, LoadChannel(txn, request.channel()));
    ASSIGN_OR_RETURN(const uint64_t sequence, CheckSequence(txn, "sequence", request.sequence()));
    for (const v1::DeadLetter& given : request.dead_letters()) {
      ASSIGN_OR_RETURN(const auto letter, ReadLetter(txn, channel, given, request.sequence()));
      if (letter) RETURN_IF_ERROR(FileLetter(txn, channel, *letter));
      txn.Shelve();
    }
    // Acknowledging no event commits nothing, or each acknowledgement would invite the next.
    ASSIGN_OR_RETURN(const Change next, NextChange(txn, channel, channel.cursor));
    const bool was_pruned = channel.cursor < std::min(sequence, txn.head().pruned_through);
    const bool moves = was_pruned || next.sequence <= sequence;
    if (moves) channel.cursor = sequence;
    if (moves || !request.dead_letters().empty()) SaveChannel(txn, channel);
    response.set_acknowledged(static_cast<int64_t>(channel.cursor));
    return absl::OkStatus();
  });
}

void ShowLetter(const Transaction& txn, const StoredLetter& letter, v1::DeadLetter& out) {
  out.set_sequence(static_cast<int64_t>(letter.sequence));
  out.set_record(IdOf(txn, letter.record));
  out.set_reason(letter.reason);
  *out.mutable_create_time() = ShowTime(letter.time);
}

absl::Status ListDeadLetters(Hub& hub, const v1::ListDeadLettersRequest& request,
                             v1::ListDeadLettersResponse& response) {
  ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(request.page_size()));
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const StoredChannel channel, LoadChannel(txn, request.channel()));
    const std::string listing = absl::StrCat("dead letters ", channel.number);
    ASSIGN_OR_RETURN(const PagePlace place, ReadPageToken(txn, listing, request.page_token()));
    // A refusal may quote what a more trusted consumer of the channel sent.
    const bool masks = !Mask::ForToday(txn.caller(), txn.schema()).empty();
    return ScanLetters(txn, channel, place.next, [&](const StoredLetter& letter) {
      if (budget.full()) {
        response.set_next_page_token(MakePageToken(txn, listing, {.next = letter.sequence}));
        return false;
      }
      v1::DeadLetter& out = *response.add_dead_letters();
      ShowLetter(txn, letter, out);
      if (masks) out.set_reason(kMaskedText);
      budget.Spend(out.ByteSizeLong());
      return true;
    });
  });
}

absl::Status ClearDeadLetters(Hub& hub, const v1::ClearDeadLettersRequest& request,
                              v1::ClearDeadLettersResponse& response) {
  return hub.Write(request.domain(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(StoredChannel channel, LoadChannel(txn, request.channel()));
    ASSIGN_OR_RETURN(const uint64_t last, CheckSequence(txn, "sequence", request.sequence()));
    const int64_t before = channel.dead_letters;
    RETURN_IF_ERROR(RemoveLetters(txn, channel, last));
    response.set_cleared(before - channel.dead_letters);
    if (response.cleared() > 0) SaveChannel(txn, channel);
    return absl::OkStatus();
  });
}

}  // namespace ingot
