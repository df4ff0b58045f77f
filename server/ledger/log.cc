#include "server/ledger/log.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/ledger/archive.h"
#include "server/ledger/keys.h"
#include "server/ledger/log_codec.h"

namespace ingot {
namespace {

constexpr size_t kBlockBytes = 16 * 1024UL;

// An image is due once the differences since the last outweigh the record, and this.
constexpr size_t kLeastBytesPerImage = 2 * 1024UL;

size_t RoughBytes(const Golden& golden) {
  constexpr size_t kOverhead = 4;
  size_t bytes = 0;
  for (const std::string& link : golden.links) bytes += kOverhead + link.size();
  for (const Cell& cell : golden.cells) bytes += kOverhead + cell.value.size();
  for (const Collection& collection : golden.collections) {
    for (const Item& item : collection.items) {
      bytes += kOverhead + item.key.size();
      for (const Cell& cell : item.members) bytes += kOverhead + cell.value.size();
    }
  }
  return bytes;
}

void Advance(const LogEntry& entry, Golden& golden) {
  Patch(entry.diff, golden);
  golden.state = entry.after;
}

}  // namespace

void LogWriter::Append(LogEntry entry, Record& record) {
  // The trail has the sequences of the version, and of what is left as its low bits are cleared.
  std::vector<uint64_t>& trail = record.trail.sequences;
  entry.previous = trail.empty() ? 0 : trail.back();
  trail.resize(trail.size() - std::countr_zero(static_cast<uint64_t>(entry.version)));
  entry.leap = trail.empty() ? 0 : trail.back();
  trail.push_back(entry.sequence);

  uint64_t& since_image = record.trail.bytes_since_image;
  if (since_image > kLeastBytesPerImage && since_image > RoughBytes(record.golden)) {
    entry.image = record.golden;
  }
  const size_t bytes = open_.emplace_back(Encode(entry)).size();
  // The first version's difference is an image already.
  since_image = entry.image || entry.previous == 0 ? 0 : since_image + bytes;

  last_sequence_ = entry.sequence;
  open_bytes_ += bytes;
  if (open_bytes_ >= kBlockBytes) Seal();
}

void LogWriter::Flush(storage::Batch& batch) {
  if (!open_.empty()) Seal();
  std::ranges::move(sealed_, std::back_inserter(batch.changes));
  sealed_.clear();
}

void LogWriter::Seal() {
  sealed_.push_back({StoreKey(Table::kLog, last_sequence_), Encode(open_)});
  open_.clear();
  open_bytes_ = 0;
}

absl::StatusOr<LogEntry> LogReader::Read(uint64_t sequence) {
  const auto in_block = [&] {
    return sequence <= block_end_ && block_end_ - sequence < entries_.size();
  };
  if (!in_block()) {
    entries_.clear();
    absl::Status decoded;
    RETURN_IF_ERROR(snapshot_.Scan(StoreKey(Table::kLog, sequence), EndOf(Table::kLog),
                                   [&](absl::string_view key, absl::string_view value) {
                                     block_end_ = NumberOf(key);
                                     block_.assign(value.data(), value.size());
                                     decoded = Decode(block_, entries_);
                                     return false;
                                   }));
    RETURN_IF_ERROR(decoded);
  }
  const absl::string_view stored =
      in_block() ? entries_[entries_.size() - 1 - (block_end_ - sequence)] : "";
  if (stored.empty()) return absl::DataLossError(absl::StrCat("the log lacks entry ", sequence));
  LogEntry entry{.sequence = sequence};
  RETURN_IF_ERROR(Decode(stored, entry));
  return entry;
}

absl::StatusOr<std::optional<LogEntry>> LogReader::Last(
    const Record& record, absl::FunctionRef<bool(const LogEntry&)> early) {
  ASSIGN_OR_RETURN(LogEntry entry, Read(record.trail.sequences.back()));
  while (!early(entry)) {
    if (entry.previous == 0) return std::nullopt;
    if (entry.leap != 0 && entry.leap != entry.previous) {
      // A leap only saves reads, and where it leads may have been pruned.
      absl::StatusOr<LogEntry> far = Read(entry.leap);
      if (far.ok() && !early(*far)) {
        entry = *std::move(far);
        continue;
      }
    }
    ASSIGN_OR_RETURN(entry, Read(entry.previous));
  }
  return entry;
}

absl::StatusOr<Golden> LogReader::Rebuild(LogEntry entry) {
  std::vector<LogEntry> later;
  while (!entry.image && entry.previous != 0) {
    const uint64_t previous = entry.previous;
    later.push_back(std::move(entry));
    ASSIGN_OR_RETURN(entry, Read(previous));
  }
  Golden golden = entry.image.value_or(Golden());
  if (!entry.image) Advance(entry, golden);
  std::for_each(later.rbegin(), later.rend(), [&](const LogEntry& each) { Advance(each, golden); });
  return golden;
}

absl::Status LogReader::Replay(
    uint64_t last, absl::FunctionRef<absl::Status(const LogEntry&, const Golden&)> visit) {
  // Only the sequences are kept on the way back, so a long history needs little memory.
  std::vector<uint64_t> sequences;
  for (uint64_t sequence = last; sequence != 0;) {
    sequences.push_back(sequence);
    ASSIGN_OR_RETURN(const LogEntry entry, Read(sequence));
    sequence = entry.previous;
  }
  std::ranges::reverse(sequences);
  Golden golden;
  for (const uint64_t sequence : sequences) {
    ASSIGN_OR_RETURN(const LogEntry entry, Read(sequence));
    RETURN_IF_ERROR(visit(entry, golden));
    Advance(entry, golden);
  }
  return absl::OkStatus();
}

}  // namespace ingot
