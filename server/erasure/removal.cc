#include "server/erasure/removal.h"

#include <memory>
#include <utility>

#include "base/limits.h"
#include "base/status_macros.h"
#include "server/erasure/traces.h"
#include "server/feed/channel_store.h"
#include "server/hub/quarantine.h"
#include "server/hub/reviews.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/record_codec.h"

namespace ingot {

template <class Io>
void Code(Io& io, Erasure& erasure) {
  Authorship& author = erasure.authorship;
  io(erasure.number, erasure.footprint, author.action, author.by, author.reason,
     erasure.is_removed);
}

namespace {

// Each may rewrite a block of the log, and all those together are about one commit's worth.
constexpr size_t kEditsPerFlush = 1000;

void SaveErasure(Transaction& txn, const Erasure& erasure) {
  txn.Put(StoreKey(Table::kErasure, erasure.number), Encode(erasure));
}

class Removal {
 public:
  Removal(Transaction& txn, const Erasure& erasure)
      : txn_(txn),
        footprint_(erasure.footprint),
        authorship_(erasure.authorship),
        before_(txn.base().snapshot),
        traces_(txn, footprint_),
        editor_(txn) {}

  absl::Status Run() {
    RETURN_IF_ERROR(ClearQuarantine());
    RETURN_IF_ERROR(ClearDeadLetters());
    for (const RecordNumber number : footprint_.records) RETURN_IF_ERROR(EraseRecord(number));
    for (const RecordNumber number : footprint_.former) RETURN_IF_ERROR(RestateRecord(number));
    if (footprint_.names.empty() && footprint_.records.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(SweepLog());
    RETURN_IF_ERROR(SweepRecords());
    return editor_.Flush();
  }

 private:
  // Called between steps that each leave their record whole.
  absl::Status Pace() {
    txn_.Shelve();
    if (editor_.size() >= kEditsPerFlush) RETURN_IF_ERROR(editor_.Flush());
    if (txn_.scratch_bytes() - committed_bytes_ < limits::kJobCommitBytes) return absl::OkStatus();
    RETURN_IF_ERROR(editor_.Flush());
    committed_bytes_ = txn_.scratch_bytes();
    return txn_.Checkpoint();
  }

  absl::Status ClearQuarantine() {
    return ForEachEntry(txn_, [&](QuarantineEntry& entry) {
      if (footprint_.HasEntry(entry.number)) {
        CloseEntry(txn_, entry);
      } else if (std::erase_if(entry.candidates, [&](auto n) { return footprint_.HasRecord(n); }) >
                 0) {
        CloseEntry(txn_, entry);
        RETURN_IF_ERROR(FileEntry(txn_, std::move(entry)).status());
      }
      return Pace();
    });
  }

  // A consumer's reason may quote the event that it refused.
  absl::Status ClearDeadLetters() {
    const ErasedNames names(txn_, footprint_);
    ASSIGN_OR_RETURN(std::vector<StoredChannel> channels, LoadChannels(txn_));
    for (StoredChannel& channel : channels) {
      absl::Status status;
      RETURN_IF_ERROR(ScanLetters(txn_, channel, 0, [&](StoredLetter letter) {
        const bool is_former = footprint_.HasFormer(letter.record);
        if (is_former) letter.reason = std::string(kErasedMark);
        if (footprint_.HasRecord(letter.record)) {
          RemoveLetter(txn_, channel, letter);
        } else if (is_former || names.Redact(letter.reason)) {
          status = FileLetter(txn_, channel, letter);
        }
        return status.ok();
      }));
      RETURN_IF_ERROR(status);
      SaveChannel(txn_, channel);
    }
    return Pace();
  }

  absl::Status EraseRecord(RecordNumber number) {
    ASSIGN_OR_RETURN(Record * record, txn_.Load(number));
    if (record->golden.state == State::kErased) return absl::OkStatus();
    for (const Entity& entity : std::exchange(record->entities, {})) {
      txn_.index().Refile(entity.number, txn_.rules().PostingsOf(entity), {});
      txn_.DropFromMatcher(entity.number);
      record->Add(Nameless(entity.number));
      if (entity.is_steward()) continue;
      txn_.index().Remove(LinkKey(txn_.hasher(), entity.source, entity.id), entity.number);
    }
    record->merges.clear();
    record->merged_into = 0;
    record->ended_by_steward = false;
    // The event starts a chain of its own.
    record->trail = {.sequences = std::vector<uint64_t>(record->trail.sequences.size())};
    if (record->version == 0) {
      record->golden.state = State::kErased;
      txn_.Save(*record);
    } else {
      txn_.Revise(*record, {.state = State::kErased}, {}, authorship_);
    }
    RETURN_IF_ERROR(CloseSettledReviews(txn_, *record));
    return Pace();
  }

  // A consumer may hold values that the rewritten events no longer take back, so a new version
  // gives it the whole record.
  absl::Status RestateRecord(RecordNumber number) {
    ASSIGN_OR_RETURN(Record * record, txn_.Load(number));
    LogReader log(*before_);
    ASSIGN_OR_RETURN(const bool found, traces_.RemoveFromHistory(*record, log, editor_));
    if (found) txn_.Revise(*record, record->golden, {}, authorship_);
    return Pace();
  }

  absl::Status SweepLog() {
    return ScanLog(*before_, 0, [&](const LogEntry& entry) -> absl::StatusOr<bool> {
      if (footprint_.HasRecord(entry.record)) {
        if (entry.after == State::kErased) return true;
        editor_.Drop(entry.sequence);
      } else {
        LogEntry cleared{.sequence = entry.sequence, .authorship = entry.authorship};
        if (footprint_.HasFormer(entry.record) || !traces_.RemoveFromAuthorship(cleared))
          return true;
        traces_.RemoveFromAuthorship(cleared = entry);
        editor_.Replace(cleared);
      }
      RETURN_IF_ERROR(Pace());
      return true;
    });
  }

  absl::Status SweepRecords() {
    Record trial;
    const auto clear = [&](absl::string_view key,
                           absl::string_view stored) -> absl::StatusOr<bool> {
      RETURN_IF_ERROR(DecodeRecord(stored, trial));
      if (!traces_.RemoveFromDecisions(trial)) return true;
      ASSIGN_OR_RETURN(Record * record, txn_.Load(NumberOf(key)));
      if (traces_.RemoveFromDecisions(*record)) txn_.Save(*record);
      RETURN_IF_ERROR(Pace());
      return true;
    };
    return txn_.Scan(Table::kRecord, 0, clear);
  }

  Transaction& txn_;
  const Footprint& footprint_;
  const Authorship& authorship_;
  const std::shared_ptr<const storage::Snapshot> before_;
  Traces traces_;
  LogEditor editor_;
  size_t committed_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Erasure>> LoadErasures(const Transaction& txn) {
  std::vector<Erasure> erasures;
  const auto read = [&](absl::string_view, absl::string_view stored) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(Decode(stored, erasures.emplace_back()));
    return true;
  };
  RETURN_IF_ERROR(txn.Scan(Table::kErasure, 0, read));
  return erasures;
}

void CloseErasure(Transaction& txn, const Erasure& erasure) {
  txn.Delete(StoreKey(Table::kErasure, erasure.number));
}

absl::Status Remove(Transaction& txn, Erasure& erasure) {
  SaveErasure(txn, erasure);
  RETURN_IF_ERROR(Removal(txn, erasure).Run());
  ++txn.head().rewrites;
  erasure.is_removed = true;
  if (erasure.authorship.action == Action::kPrune) {
    CloseErasure(txn, erasure);
  } else {
    SaveErasure(txn, erasure);
    txn.ForgetMatcher();
  }
  return absl::OkStatus();
}

absl::Status FinishRemovals(Transaction& txn) {
  ASSIGN_OR_RETURN(std::vector<Erasure> erasures, LoadErasures(txn));
  for (Erasure& erasure : erasures) {
    if (!erasure.is_removed) RETURN_IF_ERROR(Remove(txn, erasure));
  }
  return absl::OkStatus();
}

}  // namespace ingot
