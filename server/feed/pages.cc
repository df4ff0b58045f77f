#include "server/feed/pages.h"

#include <memory>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/feed/event_maker.h"
#include "server/feed/source_references.h"
#include "server/feed/source_view.h"
#include "server/hub/filters.h"
#include "server/hub/past.h"
#include "server/ledger/erasing.h"
#include "server/ledger/log_scan.h"

namespace ingot {
namespace {

// So that a channel which passes over most of the feed still notices that its caller has gone.
constexpr size_t kEntriesPerPage = 10'000;

// Turns entries into the events that one page of one consumer has. Lives within one read.
class Selection {
 public:
  Selection(Hub& hub, Transaction& txn, const v1::ChannelSettings& settings, Filter filter)
      : hub_(hub), txn_(txn), settings_(settings), filter_(std::move(filter)), maker_(hub, txn) {}

  bool is_for_source() const { return !settings_.source().empty(); }

  // Each gives the encoded event, or nothing if it is not for this consumer.
  absl::StatusOr<std::string> EventOf(const LogEntry& entry) {
    // Nothing is left to tell who has an erased record, so all hear of it.
    if (entry.after == State::kErased)
      return maker_.Encode(entry, v1::PRESENCE_LEAVES, /*full=*/false);
    ASSIGN_OR_RETURN(const Membership member, MembershipAround(entry));
    if (is_for_source()) return EventForSource(entry, member);
    if (Erases(entry.authorship.action)) {
      return maker_.Encode(entry, member.after ? v1::PRESENCE_ENTERS : v1::PRESENCE_LEAVES,
                           settings_.full());
    }
    // Without a filter, changes to ended records are events too.
    // With one, an end always is: the record may have passed before a tag was redefined.
    const bool ends = entry.before == State::kActive && entry.after != State::kActive;
    if (!member.before && !member.after && !ends && !settings_.filter().empty()) return "";
    const v1::Presence presence = !member.after   ? v1::PRESENCE_LEAVES
                                  : member.before ? v1::PRESENCE_STAYS
                                                  : v1::PRESENCE_ENTERS;
    return maker_.Encode(entry, presence, settings_.full());
  }

  absl::StatusOr<std::string> EventOf(const Outranked& write) {
    txn_.Shelve();
    ASSIGN_OR_RETURN(Record * today, txn_.Load(write.record));
    // If the writer has moved since, its source hears of the whole of its new record.
    const Entity* writer = today->Find(write.entity);
    if (writer == nullptr || !writer->linked || writer->source != settings_.source() ||
        !Passes(*today)) {
      return "";
    }
    ASSIGN_OR_RETURN(const auto notice, NoticeFor(write, *writer, *today, maker_));
    if (!notice) return "";
    const LogEntry entry{.sequence = write.sequence,
                         .record = write.record,
                         .version = write.version,
                         .time = write.time,
                         .before = State::kActive,
                         .after = State::kActive,
                         .authorship = {Action::kWrite, writer->Name()}};
    return EncodeNotice(entry, *notice, *today);
  }

 private:
  bool Passes(const Record& record) const { return record.active() && filter_.Matches(record); }

  absl::StatusOr<Membership> MembershipAround(const LogEntry& entry) {
    if (settings_.filter().empty()) {
      return Membership{entry.before == State::kActive, entry.after == State::kActive};
    }
    ASSIGN_OR_RETURN(const Record before, maker_.Before(entry));
    ASSIGN_OR_RETURN(const Record after, maker_.After(entry));
    return Membership{Passes(before), Passes(after)};
  }

  absl::StatusOr<std::string> EventForSource(const LogEntry& entry, Membership member) {
    txn_.Shelve();  // Lets go of the last record.
    ASSIGN_OR_RETURN(const Record* today, txn_.Load(entry.record));
    member.today = Passes(*today);
    ASSIGN_OR_RETURN(const auto notice,
                     NoticeFor(settings_.source(), entry, member, *today, maker_));
    // Told twice of a record that it lacks, a source would make two.
    if (!notice || (notice->ids.empty() && !offered_.insert(entry.record).second)) return "";
    return EncodeNotice(entry, *notice, *today);
  }

  absl::StatusOr<std::string> EncodeNotice(const LogEntry& entry, const Notice& notice,
                                           const Record& today) {
    ASSIGN_OR_RETURN(
        const std::string encoded,
        maker_.EncodeToday(entry, notice.presence, settings_.full(), today, notice.fields));
    v1::Event event;
    if (!event.ParseFromString(encoded)) return absl::DataLossError("a stored value is not UTF-8");
    event.mutable_source_ids()->Assign(notice.ids.begin(), notice.ids.end());
    RETURN_IF_ERROR(UseSourcesOwnIds(hub_, txn_, settings_.source(), event));
    return event.SerializeAsString();
  }

  Hub& hub_;
  Transaction& txn_;
  const v1::ChannelSettings& settings_;
  const Filter filter_;
  EventMaker maker_;
  absl::flat_hash_set<RecordNumber> offered_;
};

absl::StatusOr<Filter> FilterOf(Hub& hub, Transaction& txn, const v1::ChannelSettings& settings) {
  if (!settings.source().empty() && txn.schema().FindSource(settings.source()) == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(txn.schema().domain(), " has no source \"",
                                                   Shorten(settings.source(), limits::kNameBytes),
                                                   "\""));
  }
  return CompileFilter(hub, txn, txn.schema(), settings.filter());
}

absl::StatusOr<PageEnd> FillPage(Transaction& txn, Selection& selection, uint64_t after,
                                 PageLimits limits, Events& events) {
  PageEnd end{.sequence = after, .caught_up = true};
  size_t entries = 0;
  size_t bytes = 0;
  const auto take = [&](const auto& change) -> absl::StatusOr<bool> {
    end.caught_up = false;
    if (events.size() == limits.events || entries++ == kEntriesPerPage) return false;
    ASSIGN_OR_RETURN(std::string event, selection.EventOf(change));
    bytes += event.size();
    if (bytes > limits.bytes && !events.empty()) return false;
    end = {change.sequence, /*caught_up=*/true, end.passed_over || event.empty()};
    if (!event.empty()) events.push_back(std::move(event));
    return true;
  };

  // A source's channel has the outranked writes too, between the entries of the log.
  std::vector<Outranked> outranked;
  if (selection.is_for_source()) {
    ASSIGN_OR_RETURN(outranked, OutrankedAfter(txn, after, kEntriesPerPage + 1));
  }
  auto next = outranked.cbegin();
  const auto take_outranked = [&](uint64_t before) -> absl::Status {
    for (; end.caught_up && next != outranked.end() && next->sequence < before; ++next) {
      RETURN_IF_ERROR(take(*next).status());
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      ScanLog(*txn.base().snapshot, after, [&](const LogEntry& entry) -> absl::StatusOr<bool> {
        RETURN_IF_ERROR(take_outranked(entry.sequence));
        return end.caught_up ? take(entry) : false;
      }));
  RETURN_IF_ERROR(take_outranked(UINT64_MAX));
  if (end.caught_up) end.sequence = txn.sequence();
  return end;
}

}  // namespace

absl::StatusOr<uint64_t> CheckSequence(const Transaction& txn, absl::string_view name,
                                       int64_t sequence) {
  if (sequence < 0) return absl::InvalidArgumentError(absl::StrCat(name, " is negative"));
  const uint64_t reached = txn.base().snapshot->sequence();
  if (std::cmp_greater(sequence, reached)) {
    return absl::OutOfRangeError(absl::StrCat(txn.schema().domain(), " has reached sequence ",
                                              reached, ", not ", sequence,
                                              "; is that of another domain or hub?"));
  }
  return static_cast<uint64_t>(sequence);
}

absl::Status CheckNotPruned(const Transaction& txn, uint64_t after) {
  if (after >= txn.base().head.pruned_through) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat(PrunedError(txn).message(), ", so the changes after ", after,
                   " are incomplete; export the domain, and go on after the export's sequence"));
}

absl::Status CheckSettings(Hub& hub, Transaction& txn, const v1::ChannelSettings& settings) {
  ASSIGN_OR_RETURN(const Filter filter, FilterOf(hub, txn, settings));
  if (!filter.names_state()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a channel's filter cannot ask about _state: a record that ends always leaves the channel");
}

absl::StatusOr<PageEnd> ReadPage(Hub& hub, Domain& domain, const v1::ChannelSettings& settings,
                                 uint64_t after, PageLimits limits, Events& events) {
  PageEnd end;
  RETURN_IF_ERROR(domain.Read(hub.caller(), [&](Transaction& txn) -> absl::Status {
    events.clear();
    RETURN_IF_ERROR(CheckNotPruned(txn, after));
    absl::StatusOr<Filter> filter = FilterOf(hub, txn, settings);
    if (absl::IsInvalidArgument(filter.status())) {
      return absl::FailedPreconditionError(
          absl::StrCat("the channel no longer fits the model; make a new one after its cursor: ",
                       filter.status().message()));
    }
    RETURN_IF_ERROR(filter.status());
    Selection selection(hub, txn, settings, *std::move(filter));
    ASSIGN_OR_RETURN(end, FillPage(txn, selection, after, limits, events));
    return absl::OkStatus();
  }));
  return end;
}

absl::Status AwaitCommit(Domain& domain, uint64_t sequence) {
  const Ledger& ledger = domain.ledger();
  const std::shared_ptr<const View> view = ledger.view();
  if (view->snapshot->sequence() > sequence) return absl::OkStatus();
  RETURN_IF_ERROR(ledger.failure());
  ledger.AwaitNewerThan(*view);
  return absl::OkStatus();
}

}  // namespace ingot
