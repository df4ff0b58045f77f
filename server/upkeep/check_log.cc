#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/patience.h"
#include "server/upkeep/audit.h"

namespace ingot {
namespace {

absl::Status AtVersion(int64_t version, absl::string_view problem) {
  return absl::DataLossError(absl::StrCat("version ", version, " in its history ", problem));
}

// Whether an erasure or a pruning may have removed the versions before this one.
bool MayBeFirst(const Head& head, const LogEntry& entry) {
  return entry.after == State::kErased ||
         (entry.authorship.action == Action::kPrune && entry.sequence <= head.pruned_through);
}

// The sequences of the record's versions, oldest first.
absl::StatusOr<std::vector<uint64_t>> ChainOf(const Head& head, LogReader& log,
                                              const Record& record) {
  std::vector<uint64_t> chain;
  uint64_t sequence = record.trail.sequences.empty() ? 0 : record.trail.sequences.back();
  for (int64_t version = record.version; version > 0; --version) {
    if (sequence == 0) return AtVersion(version, "is missing");
    ASSIGN_OR_RETURN(const LogEntry entry, log.Read(sequence));
    if (entry.record != record.number || entry.version != version) {
      return AtVersion(version, "leads to another's entry");
    }
    chain.push_back(sequence);
    sequence = entry.previous;
    if (sequence == 0 && MayBeFirst(head, entry)) break;
  }
  if (sequence != 0) return absl::DataLossError("its history starts before its first version");
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace

absl::Status CheckHistory(Audit& audit, LogReader& log, const Record& record) {
  ASSIGN_OR_RETURN(const std::vector<uint64_t> chain, ChainOf(audit.head(), log, record));
  audit.report.set_versions(audit.report.versions() + std::ssize(chain));
  // A leap to a version that is gone counts as none.
  const auto if_kept = [&](uint64_t sequence) {
    return chain.empty() || sequence >= chain.front() ? sequence : 0;
  };
  const auto gone = static_cast<uint64_t>(record.version) - chain.size();
  Golden replayed;
  if (chain.empty() && record.golden.state == State::kErased) replayed.state = State::kErased;
  std::vector<uint64_t> trail(std::popcount(gone));
  for (const uint64_t sequence : chain) {
    ASSIGN_OR_RETURN(const LogEntry entry, log.Read(sequence));
    trail.resize(trail.size() - std::countr_zero(static_cast<uint64_t>(entry.version)));
    if (if_kept(entry.leap) != (trail.empty() ? 0 : trail.back())) {
      return AtVersion(entry.version, "leaps to the wrong entry");
    }
    trail.push_back(sequence);
    if (gone > 0 && entry.previous == 0) replayed.state = entry.before;
    if (entry.before != replayed.state)
      return AtVersion(entry.version, "starts in the wrong state");
    Patch(entry.diff, replayed);
    replayed.state = entry.after;
    if (entry.image && *entry.image != replayed) {
      return AtVersion(entry.version, "is not what the changes up to it give");
    }
  }
  if (!std::ranges::equal(trail, record.trail.sequences, {}, {}, if_kept)) {
    return absl::DataLossError("its way into the log is wrong");
  }
  if (replayed != record.golden) return absl::DataLossError("it is not what its history gives");
  return absl::OkStatus();
}

absl::Status CheckLog(Audit& audit) {
  Patience patience(audit.hub.caller());
  int64_t entries = 0;
  Nanos time = 0;
  const auto check = [&](const LogEntry& entry) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(patience.Step());
    const auto add = [&](absl::string_view problem) {
      audit.findings.Add(absl::StrCat("log entry ", entry.sequence), problem);
    };
    if (entry.sequence > audit.snapshot().sequence()) add("it is past the last commit");
    if (entry.time < time || entry.time > audit.head().clock) add("its time is out of order");
    if (entry.model_version > audit.head().model_version) add("its model does not exist");
    time = entry.time;
    ++entries;
    return true;
  };
  RETURN_IF_ERROR(ScanLog(audit.snapshot(), 0, check));
  if (entries != audit.report.versions()) {
    audit.findings.Add("log", absl::StrCat("it has ", entries, " entries, and the records lead to ",
                                           audit.report.versions()));
  }
  return absl::OkStatus();
}

}  // namespace ingot
