#include "storage/leveldb_inspection.h"

#include <map>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "storage/leveldb_journal.h"

namespace ingot::storage {
namespace {

// The number of the oldest log that an edit of the manifest still needs. Every edit but the first,
// which lists the tables, starts with it, after the comparator's name if it has that.
std::optional<uint64_t> OldestLogOf(absl::string_view edit) {
  absl::ConsumePrefix(&edit, "\x01\x1aleveldb.BytewiseComparator");
  if (!absl::ConsumePrefix(&edit, "\x02")) return std::nullopt;
  uint64_t number = 0;
  for (size_t i = 0; i < edit.size() && 7 * i < 64; ++i) {
    number |= static_cast<uint64_t>(edit[i] & 0x7f) << (7 * i);
    if ((edit[i] & 0x80) == 0) break;
  }
  return number;
}

absl::StatusOr<std::map<uint64_t, Path>> LogsFrom(Disk& disk, const Path& folder, uint64_t oldest) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, disk.List(folder));
  std::map<uint64_t, Path> logs;
  for (absl::string_view name : names) {
    const Path path = folder / std::string(name);
    uint64_t number = 0;
    if (absl::ConsumeSuffix(&name, ".log") && absl::SimpleAtoi(name, &number) && number >= oldest) {
      logs[number] = path;
    }
  }
  return logs;
}

// A record of a log starts with the number of its first change and the count of its changes, so a
// gap between two logs shows.
absl::Status InspectLogs(Disk& disk, const std::map<uint64_t, Path>& logs, RaggedEnds& ragged) {
  std::optional<uint64_t> next_change;
  for (const auto& [number, path] : logs) {
    const bool is_oldest = number == logs.begin()->first;
    bool has_gap = false;
    const auto follow = [&](absl::string_view record) {
      const uint64_t first = LittleEndian(record.substr(0, 8));
      has_gap = has_gap || (next_change ? first != *next_change : !is_oldest);
      next_change = first + LittleEndian(absl::ClippedSubstr(record, 8, 4));
    };
    ASSIGN_OR_RETURN(const JournalEnd end, ReadJournal(disk, path, follow));
    if (has_gap) return DamageIn(path, "the commits before it are missing");
    if (end.is_ragged) ragged[path] = end.whole_bytes;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RaggedEnds> Inspect(Disk& disk, const Path& folder) {
  const Path current = folder / "CURRENT";
  if (!disk.Exists(current)) return DamageIn(current, "missing file");
  ASSIGN_OR_RETURN(const Path manifest, CurrentManifest(disk, folder));
  if (!absl::StartsWith(manifest.filename().string(), "MANIFEST-") || !disk.Exists(manifest)) {
    return DamageIn(current, "it names no manifest that exists");
  }

  uint64_t oldest = 0;
  const auto follow = [&](absl::string_view edit) { oldest = OldestLogOf(edit).value_or(oldest); };
  ASSIGN_OR_RETURN(const JournalEnd end, ReadJournal(disk, manifest, follow));
  RaggedEnds ragged;
  if (end.is_ragged) ragged[manifest] = end.whole_bytes;

  // A manifest that lost its end asks for a log that has since become a table. LevelDB would go on
  // with the later logs, and delete that table.
  ASSIGN_OR_RETURN(const auto logs, LogsFrom(disk, folder, oldest));
  if (!logs.empty() && !logs.contains(oldest)) {
    return DamageIn(manifest, "it is cut short, or the log that it names is missing");
  }
  RETURN_IF_ERROR(InspectLogs(disk, logs, ragged));
  return ragged;
}

}  // namespace ingot::storage
