#include "server/query/term_index.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "base/status_macros.h"
#include "server/ledger/log_scan.h"
#include "server/ledger/patience.h"
#include "server/ledger/record_codec.h"

namespace ingot {
namespace {

constexpr size_t kTermBytes = 64;  // The rest of a term is left to the check against the record.
constexpr uint64_t kLeastEntriesPerBuild = 100'000;

// The values and links that an entry brings, as if they were a record.
Golden BroughtBy(Diff diff) {
  Golden brought{.links = std::move(diff.linked), .cells = std::move(diff.cells)};
  std::erase_if(brought.cells, [](const Cell& cell) { return cell.value.empty(); });
  for (CollectionDiff& items : diff.collections) {
    if (!items.put.empty()) brought.collections.push_back({items.field, std::move(items.put)});
  }
  std::ranges::sort(brought.cells, {}, &Cell::field);
  std::ranges::sort(brought.collections, {}, &Collection::field);
  return brought;
}

}  // namespace

template <class Map>
void TermIndex::File(const Schema& schema, const Golden& golden, RecordNumber record,
                     Map& holders) const {
  const auto file = [&](absl::string_view term) {
    Holders& list = holders[term.substr(0, kTermBytes)];
    if (list.empty() || list.back() != record) list.push_back(record);
  };
  if (field_ == kWords) return ForEachWord(schema, golden, file);
  ForEachForm(schema, schema[field_], golden, file);
}

absl::Status TermIndex::Build(const Transaction& txn) {
  model_version_ = 0;
  holders_.clear();
  // Several times quicker than to fill the tree in no order.
  absl::flat_hash_map<std::string, Holders> gathered;
  Record record;
  // Merged records too, since an unmerge logs only what differs from their last values.
  const auto gather = [&](absl::string_view key, absl::string_view stored) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(DecodeShown(stored, record));
    File(txn.schema(), record.golden, NumberOf(key), gathered);
    return true;
  };
  RETURN_IF_ERROR(txn.Scan(Table::kRecord, 0, gather));
  std::vector<std::pair<absl::string_view, Holders*>> sorted;
  sorted.reserve(gathered.size());
  for (auto& [term, list] : gathered) sorted.emplace_back(term, &list);
  std::ranges::sort(sorted);
  for (const auto& [term, list] : sorted) {
    holders_.emplace_hint(holders_.end(), std::string(term), std::move(*list));
  }
  model_version_ = txn.schema().model().version();
  rewrites_ = txn.base().head.rewrites;
  built_at_ = sequence_ = txn.sequence();
  return absl::OkStatus();
}

absl::Status TermIndex::Refresh(const Transaction& txn) {
  if (txn.sequence() <= sequence_) return absl::OkStatus();
  const uint64_t worth = std::max<uint64_t>(kLeastEntriesPerBuild, txn.base().head.next_record);
  if (model_version_ != txn.schema().model().version() || rewrites_ != txn.base().head.rewrites ||
      txn.sequence() - built_at_ > worth) {
    return Build(txn);
  }
  auto& holders = holders_;
  Patience patience(txn.caller());
  RETURN_IF_ERROR(
      ScanLog(*txn.base().snapshot, sequence_, [&](const LogEntry& entry) -> absl::StatusOr<bool> {
        RETURN_IF_ERROR(patience.Step());
        File(txn.schema(), BroughtBy(entry.diff), entry.record, holders);
        return true;
      }));
  sequence_ = txn.sequence();
  return absl::OkStatus();
}

absl::StatusOr<Hints> TermIndex::Find(const Transaction& txn, const Vantage& vantage,
                                      absl::string_view term, Reach reach, size_t most) {
  const int64_t version = vantage.schema().model().version();
  if (version != txn.schema().model().version()) return Hints();
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(Refresh(txn));
  if (version != model_version_ || vantage.sequence() < built_at_) return Hints();

  term = term.substr(0, kTermBytes);
  std::vector<RecordNumber> found;
  for (auto at = holders_.lower_bound(term); at != holders_.end(); ++at) {
    const auto& [filed, list] = *at;
    if (reach == Reach::kWhole ? filed != term : !absl::StartsWith(filed, term)) break;
    if (found.size() + list.size() > most) return Hints();
    found.insert(found.end(), list.begin(), list.end());
  }
  return Hints(std::move(found));
}

}  // namespace ingot
