#include "server/erasure/prune.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/erasure/erase.h"
#include "server/erasure/removal.h"
#include "server/hub/follow_up.h"
#include "server/hub/quarantine.h"
#include "server/hub/references.h"
#include "server/ledger/log_editor.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/record_codec.h"

namespace ingot {
namespace {

// Each may rewrite two blocks of the log.
constexpr size_t kVersionsPerCommit = 500;
constexpr size_t kEntriesPerPrune = 100'000;  // That one commit passes over.
// A purge copies the whole domain, so the hub's own pruning asks for one seldom.
constexpr int kRoundsPerPurge = 24;

Authorship Pruned() { return {Action::kPrune, "the hub"}; }

// Drops the versions before `entry`, which then states the whole record.
absl::Status MakeFirst(LogEntry entry, LogReader& log, LogEditor& editor) {
  ASSIGN_OR_RETURN(const Golden golden, log.Rebuild(entry));
  for (uint64_t sequence = entry.previous; sequence != 0;) {
    editor.Drop(sequence);
    ASSIGN_OR_RETURN(const LogEntry earlier, log.Read(sequence));
    sequence = earlier.previous;
  }
  entry.previous = entry.leap = 0;
  entry.before = entry.after;
  entry.authorship = Pruned();
  entry.diff = Compare({}, golden, {});
  entry.image.reset();
  editor.Replace(entry);
  return absl::OkStatus();
}

// When an end-dated record ended, or a later time if its history no longer says.
absl::StatusOr<Nanos> EndTime(const Record& record, LogReader& log) {
  ASSIGN_OR_RETURN(LogEntry entry, log.Read(record.trail.sequences.back()));
  while (entry.before == State::kEnded && entry.previous != 0) {
    ASSIGN_OR_RETURN(entry, log.Read(entry.previous));
  }
  return entry.time;
}

// One pruning of one domain, in steps that each leave it whole, so other writes get their turns.
class Pruning {
 public:
  Pruning(Hub& hub, const v1::PruneRequest& request, v1::PruneResponse& response)
      : hub_(hub), request_(request), response_(response) {}

  absl::Status Run() {
    RETURN_IF_ERROR(hub_.Read(request_.domain(), [&](Transaction& txn) {
      keep_ = txn.schema().model().keep();
      now_ = txn.now();
      response_.set_pruned_through(static_cast<int64_t>(txn.head().pruned_through));
      return absl::OkStatus();
    }));
    if (keep_.ByteSizeLong() == 0) {
      return absl::FailedPreconditionError(absl::StrCat(
          request_.domain(), " keeps everything; give its model `keep`, and apply that first"));
    }
    if (keep_.quarantine_days() > 0) RETURN_IF_ERROR(Repeat(&Pruning::PruneQuarantine));
    if (keep_.ended_days() > 0) {
      RETURN_IF_ERROR(
          hub_.Read(request_.domain(), [&](Transaction& txn) { return FindEnded(txn); }));
      if (!ended_.empty()) RETURN_IF_ERROR(Repeat(&Pruning::PruneEnded));
    }
    return keep_.history_days() > 0 ? Repeat(&Pruning::PruneHistory) : absl::OkStatus();
  }

 private:
  // Gives whether there is more to do.
  using Step = absl::StatusOr<bool> (Pruning::*)(Transaction&);

  absl::Status Repeat(Step step) {
    bool more = true;
    const auto work = [&](Transaction& txn) -> absl::Status {
      ASSIGN_OR_RETURN(more, (this->*step)(txn));
      return absl::OkStatus();
    };
    while (more) {
      RETURN_IF_ERROR(hub_.caller().CheckWaiting());
      RETURN_IF_ERROR(request_.dry_run() ? hub_.Read(request_.domain(), work)
                                         : hub_.Write(request_.domain(), work));
    }
    return absl::OkStatus();
  }

  bool IsPast(Nanos time, int days) const {
    return absl::Nanoseconds(now_ - time) > days * absl::Hours(24);
  }

  absl::StatusOr<bool> PruneQuarantine(Transaction& txn) {
    size_t seen = 0;
    const auto close = [&](absl::string_view, absl::string_view stored) -> absl::StatusOr<bool> {
      ASSIGN_OR_RETURN(const QuarantineEntry entry, DecodeEntry(txn, stored));
      next_entry_ = entry.number + 1;
      if (IsPast(entry.arrival, keep_.quarantine_days())) {
        CloseEntry(txn, entry);
        response_.set_quarantine_entries(response_.quarantine_entries() + 1);
      }
      return ++seen < limits::kBatchEntities;
    };
    RETURN_IF_ERROR(txn.Scan(Table::kQuarantine, next_entry_, close));
    return seen == limits::kBatchEntities;
  }

  absl::Status FindEnded(Transaction& txn) {
    LogReader log(*txn.base().snapshot);
    Record record;
    const auto note = [&](absl::string_view key, absl::string_view stored) -> absl::StatusOr<bool> {
      RETURN_IF_ERROR(DecodeShown(stored, record));
      if (record.golden.state != State::kEnded) return true;
      ASSIGN_OR_RETURN(const Nanos time, EndTime(record, log));
      if (IsPast(time, keep_.ended_days())) ended_.emplace_back(NumberOf(key), record.version);
      return true;
    };
    return txn.Scan(Table::kRecord, 0, note);
  }

  absl::StatusOr<bool> PruneEnded(Transaction& txn) {
    Chosen chosen;
    for (; !ended_.empty() && chosen.records.size() < limits::kErasedPerCall; ended_.pop_back()) {
      const auto [number, version] = ended_.back();
      ASSIGN_OR_RETURN(const Record* record, txn.Load(number));
      ASSIGN_OR_RETURN(const auto referrer, FindReferrer(hub_, txn, *record, hub_.caller()));
      if (record->version == version && !referrer) chosen.records.push_back(number);
      txn.Shelve();
    }
    response_.set_ended_records(response_.ended_records() + std::ssize(chosen.records));
    if (txn.is_scratch()) {
      would_go_.insert(chosen.records.begin(), chosen.records.end());
    } else if (!chosen.records.empty()) {
      Erasure erasure{.number = txn.sequence(), .authorship = Pruned()};
      ASSIGN_OR_RETURN(erasure.footprint, FootprintOf(txn, std::move(chosen)));
      RETURN_IF_ERROR(Remove(txn, erasure));
    }
    return !ended_.empty();
  }

  // Each record keeps the version that it had at the pruned point, so all later moments can be
  // read.
  absl::StatusOr<bool> PruneHistory(Transaction& txn) {
    Head& head = txn.head();
    const uint64_t from = std::max<uint64_t>(head.pruned_through, response_.pruned_through());
    std::map<RecordNumber, LogEntry> latest;
    size_t entries = 0;
    size_t versions = 0;
    RETURN_IF_ERROR(ScanLog(*txn.base().snapshot, from, [&](const LogEntry& entry) {
      if (!IsPast(entry.time, keep_.history_days())) return false;
      head.pruned_through = entry.sequence;
      head.pruned_time = entry.time;
      if (entry.previous != 0 && !would_go_.contains(entry.record)) {
        latest[entry.record] = entry;
        ++versions;
      }
      return ++entries < kEntriesPerPrune && versions < kVersionsPerCommit;
    }));
    if (entries == 0) return false;
    response_.set_versions(response_.versions() + static_cast<int64_t>(versions));
    response_.set_pruned_through(static_cast<int64_t>(head.pruned_through));
    if (txn.is_scratch()) return true;

    LogReader log(*txn.base().snapshot);
    LogEditor editor(txn);
    for (auto& [record, entry] : latest) RETURN_IF_ERROR(MakeFirst(std::move(entry), log, editor));
    RETURN_IF_ERROR(editor.Flush());
    RETURN_IF_ERROR(txn.Scan(Table::kOutranked, 0, [&](absl::string_view key, absl::string_view) {
      const bool is_pruned = NumberOf(key) <= head.pruned_through;
      if (is_pruned) txn.Delete(std::string(key));
      return is_pruned;
    }));
    ++head.rewrites;
    txn.SaveHead();
    return true;
  }

  Hub& hub_;
  const v1::PruneRequest& request_;
  v1::PruneResponse& response_;
  v1::Retention keep_;
  Nanos now_ = 0;
  uint64_t next_entry_ = 0;
  std::vector<std::pair<RecordNumber, int64_t>> ended_;  // With the version that was found.
  std::set<RecordNumber> would_go_;  // In a dry run, whose log still has their versions.
};

bool RemovedAny(const v1::PruneResponse& pruned) {
  return pruned.versions() + pruned.ended_records() + pruned.quarantine_entries() > 0;
}

}  // namespace

absl::Status Prune(Hub& hub, const v1::PruneRequest& request, v1::PruneResponse& response) {
  RETURN_IF_ERROR(Pruning(hub, request, response).Run());
  return request.dry_run() ? absl::OkStatus() : FollowUp(hub, request.domain(), PurgeDomain);
}

Pruner::Pruner(Domains& domains, const Log& log, absl::Duration period)
    : thread_(&Pruner::Run, this, std::ref(domains), log, period) {}

Pruner::~Pruner() {
  stopping_.Notify();
  thread_.join();
}

void Pruner::Run(Domains& domains, const Log& log, absl::Duration period) {
  Caller caller = Caller::Trusted();
  caller.check_waiting = [this] {
    return stopping_.HasBeenNotified() ? absl::CancelledError() : absl::OkStatus();
  };
  std::set<std::string> unpurged;
  // The first round comes soon, for a hub that is often restarted.
  for (int round = 0; !stopping_.WaitForNotificationWithTimeout(round == 0 ? period / 60 : period);
       ++round) {
    Hub hub(domains, caller);
    ResumeErasures(hub, log);
    for (Domain* domain : hub.domains()) {
      const std::shared_ptr<const CompiledModel> model = domain->ledger().view()->model;
      v1::PruneRequest request;
      request.set_domain(model->schema->domain());
      v1::PruneResponse pruned;
      if (model->schema->model().keep().ByteSizeLong() == 0 || !domain->CheckPermit().ok()) {
        continue;
      }
      absl::Status status = Pruning(hub, request, pruned).Run();
      if (RemovedAny(pruned)) unpurged.insert(request.domain());
      if (round % kRoundsPerPurge == 0 && unpurged.erase(request.domain()) > 0) {
        status.Update(hub.Write(request.domain(), PurgeDomain));
      }
      log.Write(status.ok() ? Level::kInfo : Level::kWarning, "pruned",
                {{"domain", request.domain()},
                 {"code", absl::StatusCodeToString(status.code())},
                 {"versions", static_cast<double>(pruned.versions())},
                 {"ended_records", static_cast<double>(pruned.ended_records())},
                 {"quarantine_entries", static_cast<double>(pruned.quarantine_entries())}});
    }
  }
}

}  // namespace ingot
