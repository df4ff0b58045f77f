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
#include "server/feed/source_view.h"
#include "server/hub/filters.h"
#include "server/ledger/log_scan.h"

namespace ingot {
namespace {

// So that a channel which passes over most of the feed still notices that its caller has gone.
constexpr size_t kEntriesPerPage = 10'000;

// Turns entries into the events that one page of one consumer has. Lives within one read.
class Selection {
 public:
  Selection(Hub& hub, Transaction& txn, const v1::ChannelSettings& settings, Filter filter)
      : txn_(txn), settings_(settings), filter_(std::move(filter)), maker_(hub, txn) {}

  // Returns whether the entry is for this consumer, and so has been added.
  absl::StatusOr<bool> Add(const LogEntry& entry, Events& events) {
    ASSIGN_OR_RETURN(const Membership member, MembershipAround(entry));
    if (!settings_.source().empty()) return AddForSource(entry, member, events);
    // Without a filter, changes to ended records are events too.
    if (!member.before && !member.after && !settings_.filter().empty()) return false;
    const v1::Presence presence = !member.after   ? v1::PRESENCE_LEAVES
                                  : member.before ? v1::PRESENCE_STAYS
                                                  : v1::PRESENCE_ENTERS;
    RETURN_IF_ERROR(maker_.Show(entry, presence, settings_.full(), *events.Add()));
    return true;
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

  absl::StatusOr<bool> AddForSource(const LogEntry& entry, Membership member, Events& events) {
    txn_.Shelve();  // Lets go of the last record.
    ASSIGN_OR_RETURN(const Record* today, txn_.Load(entry.record));
    member.today = Passes(*today);
    const std::optional<Notice> notice =
        NoticeFor(settings_.source(), entry, member, txn_.schema(), *today);
    // Told twice of a record that it lacks, a source would make two.
    if (!notice || (notice->ids.empty() && !offered_.insert(entry.record).second)) return false;
    v1::Event& event = *events.Add();
    event.mutable_source_ids()->Assign(notice->ids.begin(), notice->ids.end());
    RETURN_IF_ERROR(
        maker_.ShowToday(entry, notice->presence, settings_.full(), *today, notice->fields, event));
    return true;
  }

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
  const auto take = [&](const LogEntry& entry) -> absl::StatusOr<bool> {
    end.caught_up = false;
    if (std::cmp_equal(events.size(), limits.events) || entries++ == kEntriesPerPage) return false;
    ASSIGN_OR_RETURN(const bool added, selection.Add(entry, events));
    if (added) bytes += events.rbegin()->ByteSizeLong();
    if (added && bytes > limits.bytes && events.size() > 1) {
      events.RemoveLast();
      return false;
    }
    end = {entry.sequence, /*caught_up=*/true, end.passed_over || !added};
    return true;
  };
  RETURN_IF_ERROR(ScanLog(*txn.base().snapshot, after, take));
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

absl::Status CheckSettings(Hub& hub, Transaction& txn, const v1::ChannelSettings& settings) {
  ASSIGN_OR_RETURN(const Filter filter, FilterOf(hub, txn, settings));
  if (!filter.names_state()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a channel's filter cannot ask about _state: a record that ends always leaves the channel");
}

absl::StatusOr<PageEnd> ReadPage(Hub& hub, Domain& domain, const v1::ChannelSettings& settings,
                                 uint64_t after, PageLimits limits, Events& events) {
  PageEnd end;
  RETURN_IF_ERROR(domain.Read([&](Transaction& txn) -> absl::Status {
    events.Clear();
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
