#include "server/erasure/footprint.h"

#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/blocks.h"
#include "server/hub/lookup.h"
#include "server/hub/quarantine.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/patience.h"
#include "server/ledger/record_id.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

std::pair<absl::string_view, absl::string_view> SourceAndId(absl::string_view name) {
  return absl::StrSplit(name, absl::MaxSplits(':', 1));
}

absl::Status ChooseEntity(Transaction& txn, const std::string& name, bool allow_missing,
                          Chosen& chosen) {
  const auto [source, id] = SourceAndId(name);
  if (source.empty() || id.empty() || name.size() > limits::kOriginBytes) {
    return absl::InvalidArgumentError("a ref is a record id or source:id");
  }
  ASSIGN_OR_RETURN(const Placed placed, txn.FindEntity(source, id));
  ASSIGN_OR_RETURN(const std::optional<Block> block, FindBlock(txn, name));
  if (placed.record != nullptr) {
    chosen.records.push_back(placed.record->number);
  } else if (block) {
    chosen.erased.push_back(name);
  } else if (HasEntries(txn, source, id)) {
    chosen.names.push_back(name);
  } else if (allow_missing && txn.schema().FindSource(source) != nullptr) {
    chosen.names.push_back(name);
    chosen.missing.push_back(name);
  } else {
    return FindRecord(txn, name).status();
  }
  return absl::OkStatus();
}

void AddRecord(const Record& record, Footprint& footprint) {
  footprint.records.push_back(record.number);
  for (const MergeStep& merge : record.merges) footprint.records.push_back(merge.other);
  for (const Entity& entity : record.entities) {
    footprint.entities.push_back(entity.number);
    footprint.former.insert(footprint.former.end(), entity.former.begin(), entity.former.end());
    if (entity.is_steward()) {
      footprint.stewards.push_back(entity.number);
    } else {
      footprint.names.push_back({entity.Name(), entity.number, record.number});
    }
  }
}

// Follows each name back through the log's rekeys.
absl::Status AddFormerNames(Transaction& txn, std::vector<ErasedName>& names) {
  std::vector<LogEntry> rekeys;
  Patience patience(txn.caller());
  RETURN_IF_ERROR(
      ScanLog(*txn.base().snapshot, 0, [&](const LogEntry& entry) -> absl::StatusOr<bool> {
        RETURN_IF_ERROR(patience.Step());
        const bool renames = entry.diff.linked.size() == 1 && entry.diff.unlinked.size() == 1;
        if (entry.authorship.action == Action::kRekey && renames) rekeys.push_back(entry);
        return true;
      }));
  absl::flat_hash_map<std::string, size_t> held;  // At the sequence that the walk has reached.
  for (size_t i = 0; i < names.size(); ++i) held[names[i].text] = i;
  for (const LogEntry& rekey : std::views::reverse(rekeys)) {
    const std::string& old = rekey.diff.unlinked.front();
    if (const auto heir = held.extract(old)) names[heir.mapped()].first = rekey.sequence;
    const auto renamed = held.extract(rekey.diff.linked.front());
    if (!renamed) continue;
    ErasedName& later = names[renamed.mapped()];
    later.first = rekey.sequence;
    const auto [source, id] = SourceAndId(old);
    ASSIGN_OR_RETURN(const Placed holder, txn.FindEntity(source, id));
    // A rekey takes the entity's entries along, so any under the old id are a newcomer's.
    const bool is_taken = holder.entity != nullptr || HasEntries(txn, source, id);
    held[old] = names.size();
    names.push_back({old, later.entity, later.record, 0, rekey.sequence, is_taken});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Choose(Transaction& txn, const std::string& ref, bool allow_missing, Chosen& chosen) {
  if (absl::StrContains(ref, ':')) return ChooseEntity(txn, ref, allow_missing, chosen);
  const RecordNumber number = ParseRecordId(txn.hasher(), ref).value_or(0);
  if (number != 0 && number < txn.head().next_record) {
    ASSIGN_OR_RETURN(const Record* record, txn.Load(number));
    if (record->golden.state == State::kErased) {
      chosen.erased.push_back(ref);
      return absl::OkStatus();
    }
  }
  ASSIGN_OR_RETURN(const Record* record, FindRecord(txn, ref));
  chosen.records.push_back(record->number);
  return absl::OkStatus();
}

absl::StatusOr<Footprint> FootprintOf(Transaction& txn, Chosen chosen) {
  SortUnique(chosen.records);
  SortUnique(chosen.names);
  Footprint footprint;
  for (const RecordNumber number : chosen.records) {
    ASSIGN_OR_RETURN(const Record* record, txn.Load(number));
    AddRecord(*record, footprint);
    txn.Shelve();
  }
  if (!footprint.names.empty()) RETURN_IF_ERROR(AddFormerNames(txn, footprint.names));
  for (std::string& name : chosen.names) footprint.names.push_back({std::move(name)});
  for (auto* numbers :
       {&footprint.records, &footprint.former, &footprint.entities, &footprint.stewards}) {
    SortUnique(*numbers);
  }
  for (const RecordNumber number : std::exchange(footprint.former, {})) {
    ASSIGN_OR_RETURN(const Record* record, txn.Load(number));
    if (!footprint.HasRecord(number) && record->golden.state != State::kErased) {
      footprint.former.push_back(number);
    }
    txn.Shelve();
  }
  return footprint;
}

absl::Status AddQuarantine(Transaction& txn, Footprint& footprint) {
  RETURN_IF_ERROR(txn.LoadIndex());
  for (const ErasedName& name : footprint.names) {
    if (name.is_taken) continue;
    const auto [source, id] = SourceAndId(name.text);
    ASSIGN_OR_RETURN(const std::vector<QuarantineEntry> entries, EntriesOf(txn, source, id));
    for (const QuarantineEntry& entry : entries) footprint.entries.push_back(entry.number);
  }
  SortUnique(footprint.entries);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<DoubtfulEntry>> DoubtfulEntries(
    Transaction& txn, const Footprint& footprint, const std::vector<std::string>& earlier) {
  absl::flat_hash_set<absl::string_view> names(earlier.begin(), earlier.end());
  for (const ErasedName& name : footprint.names) names.insert(name.text);
  const auto is_erased_name = [&](const std::string& name) { return names.contains(name); };
  const auto is_erased_record = [&](RecordNumber record) { return footprint.HasRecord(record); };
  std::vector<DoubtfulEntry> doubtful;
  RETURN_IF_ERROR(ForEachEntry(txn, [&](const QuarantineEntry& entry) {
    if (footprint.HasEntry(entry.number)) return absl::OkStatus();
    const std::vector<std::string> possible = PossibleNames(txn.schema(), entry.entity);
    if (absl::c_any_of(entry.candidates, is_erased_record) ||
        absl::c_any_of(possible, is_erased_name)) {
      doubtful.push_back({entry.number, entry.entity.id().empty() ? "" : possible.front()});
    }
    return absl::OkStatus();
  }));
  return doubtful;
}

}  // namespace ingot
