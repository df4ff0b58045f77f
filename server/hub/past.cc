#include "server/hub/past.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/timestamp.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/patience.h"
#include "server/ledger/record_codec.h"

namespace ingot {
namespace {

// The last entry that is `early`, which holds for all before one that it holds for.
absl::StatusOr<std::optional<LogEntry>> LastInLog(const Transaction& txn,
                                                  absl::FunctionRef<bool(const LogEntry&)> early) {
  std::optional<LogEntry> last;
  for (uint64_t low = 0, high = txn.sequence(); low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    ASSIGN_OR_RETURN(std::optional<LogEntry> next, NextLogEntry(*txn.base().snapshot, middle));
    if (next && early(*next)) {
      low = next->sequence;
      last = std::move(next);
    } else {
      high = middle;
    }
  }
  return last;
}

// Whether all that was stored under `then` means the same under `now`.
bool StillFits(const Schema& then, const Schema& now) {
  return absl::c_all_of(then.all(), [&](const Field& old) {
    const Field* field = now.Find(old.number);
    if (field == nullptr) return false;
    const auto same_number = [](const Field* a, const Field* b) { return a->number == b->number; };
    const auto kept = [&](const std::string& value) {
      const auto place = field->places.find(value);
      return place != field->places.end() && field->spec->values(place->second) == value;
    };
    return field->shape == old.shape && field->type == old.type && field->target == old.target &&
           absl::c_equal(field->key, old.key, same_number) &&
           absl::c_all_of(old.spec->values(), kept);
  });
}

}  // namespace

absl::Status PrunedError(const Transaction& txn) {
  const Head& head = txn.base().head;
  return absl::OutOfRangeError(absl::StrCat(
      "the history of ", txn.schema().domain(), " before sequence ", head.pruned_through, " (",
      absl::FormatTime(absl::FromUnixNanos(head.pruned_time), absl::UTCTimeZone()),
      ") has been pruned"));
}

absl::Status CheckSequence(const Transaction& txn, int64_t sequence) {
  if (sequence < 0) return absl::InvalidArgumentError("sequence is negative");
  if (std::cmp_less(sequence, txn.base().head.pruned_through)) return PrunedError(txn);
  if (static_cast<uint64_t>(sequence) <= txn.sequence()) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat(txn.schema().domain(), " has no sequence ", sequence,
                                            " yet; its latest is ", txn.sequence()));
}

absl::StatusOr<Nanos> ReadTime(const google::protobuf::Timestamp& time) {
  if (time.nanos() < 0 || time.nanos() >= 1'000'000'000) {
    return absl::InvalidArgumentError("as_of is no valid timestamp");
  }
  return absl::ToUnixNanos(FromTimestamp(time));
}

absl::Status Rewind(LogReader& log, LogEntry entry, Record& record) {
  record.version = entry.version;
  record.update_time = entry.time;
  ASSIGN_OR_RETURN(record.golden, log.Rebuild(std::move(entry)));
  return absl::OkStatus();
}

absl::StatusOr<Vantage> Vantage::At(const Transaction& txn, int64_t sequence) {
  RETURN_IF_ERROR(CheckSequence(txn, sequence));
  const auto wanted = static_cast<uint64_t>(sequence);
  if (wanted == txn.sequence()) return Vantage(txn);

  ASSIGN_OR_RETURN(std::optional<LogEntry> last,
                   LastInLog(txn, [&](const LogEntry& entry) { return entry.sequence <= wanted; }));
  if (!last) return Vantage(txn, wanted, txn.model());
  ASSIGN_OR_RETURN(const std::optional<LogEntry> next, NextLogEntry(*txn.base().snapshot, wanted));
  const int64_t version = last->model_version;
  if (next && next->authorship.action == Action::kApply && next->model_version == version) {
    ASSIGN_OR_RETURN(
        last, LastInLog(txn, [&](const LogEntry& entry) { return entry.model_version < version; }));
    return At(txn, last ? static_cast<int64_t>(last->sequence) : 0);
  }
  ASSIGN_OR_RETURN(const auto then, txn.ledger().ModelAt(txn.base(), version));
  return Vantage(txn, wanted, StillFits(*then->schema, txn.schema()) ? txn.model() : then);
}

absl::StatusOr<Vantage> Vantage::At(const Transaction& txn,
                                    const google::protobuf::Timestamp& time) {
  ASSIGN_OR_RETURN(const Nanos until, ReadTime(time));
  if (until >= txn.base().head.clock) return Vantage(txn);
  if (IsPruned(txn, until)) return PrunedError(txn);
  ASSIGN_OR_RETURN(const std::optional<LogEntry> last,
                   LastInLog(txn, [&](const LogEntry& entry) { return entry.time <= until; }));
  const uint64_t sequence = std::max(last ? last->sequence : 0, txn.base().head.pruned_through);
  return At(txn, static_cast<int64_t>(sequence));
}

absl::Status Vantage::Scan(RecordNumber first, Visitor visit) const {
  LogReader log(*txn_->base().snapshot);
  Record record;  // Reused, with the memory that it has.
  return txn_->Scan(Table::kRecord, first, [&](absl::string_view key, absl::string_view stored) {
    record.number = NumberOf(key);
    return Offer(stored, log, record, visit);
  });
}

absl::Status Vantage::Visit(absl::Span<const RecordNumber> numbers, Visitor visit) const {
  LogReader log(*txn_->base().snapshot);
  Record record;
  Patience patience(txn_->caller());
  for (const RecordNumber number : numbers) {
    ASSIGN_OR_RETURN(const auto stored, txn_->Get(StoreKey(Table::kRecord, number)));
    if (!stored) continue;
    RETURN_IF_ERROR(patience.Step(stored->size()));
    record.number = number;
    ASSIGN_OR_RETURN(const bool more, Offer(*stored, log, record, visit));
    if (!more) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Vantage::Offer(absl::string_view stored, LogReader& log, Record& record,
                                    Visitor visit) const {
  RETURN_IF_ERROR(DecodeShown(stored, record));
  if (record.version == 0) return true;
  if (record.trail.sequences.back() > sequence_) {
    if (record.version == 1) return true;
    ASSIGN_OR_RETURN(std::optional<LogEntry> entry, log.Last(record, [&](const LogEntry& each) {
      return each.sequence <= sequence_;
    }));
    if (!entry) return true;
    RETURN_IF_ERROR(Rewind(log, *std::move(entry), record));
  }
  return record.active() || record.golden.state == State::kEnded ? visit(record) : true;
}

}  // namespace ingot
