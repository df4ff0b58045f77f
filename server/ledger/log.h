// A domain's one log: an entry for each version of each record, in commit order. An entry holds
// a difference, and now and then the whole record, so any version takes a bounded replay.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/record/diff.h"
#include "server/record/record.h"
#include "storage/store.h"

namespace ingot {

// The values are part of the stored format.
enum class Action : uint8_t {
  kWrite,
  kDelete,
  kApply,
  kResolve,
  kEdit,
  kMerge,
  kUnmerge,
  kUnlink,
  kEnd,
  kRestore,
  kRekey,
  kRematch,
  kErase,
  kPrune,
};

// Who made a version, and how.
struct Authorship {
  Action action = Action::kWrite;
  std::string by;
  std::string reason;
  RecordNumber other = 0;  // The other record of a merge, unmerge or unlink.
  std::string caller;      // The transaction sets it.
};

struct LogEntry {
  uint64_t sequence = 0;
  RecordNumber record = 0;
  int64_t version = 0;
  Nanos time = 0;
  int64_t model_version = 0;
  State before = State::kUnborn;
  State after = State::kUnborn;
  // The sequences of the version before, and of this version's number without its lowest set
  // bit; 0 for none. The second lets a search leap, so that it takes O(log² versions) reads.
  uint64_t previous = 0;
  uint64_t leap = 0;
  Authorship authorship;
  Diff diff;
  std::optional<Golden> image;
};

// Packs the entries of one commit into blocks.
class LogWriter {
 public:
  // `entry` is the version that `record` now shows, and follows the last entry without a gap.
  // Chains the two together.
  void Append(LogEntry entry, Record& record);

  // Moves all entries to `batch`.
  void Flush(storage::Batch& batch);

 private:
  void Seal();

  std::vector<std::string> open_;
  size_t open_bytes_ = 0;
  uint64_t last_sequence_ = 0;
  std::vector<storage::Batch::Change> sealed_;
};

// Not thread-safe. The snapshot must outlive it.
class LogReader {
 public:
  explicit LogReader(const storage::Snapshot& snapshot) : snapshot_(snapshot) {}

  absl::StatusOr<LogEntry> Read(uint64_t sequence);

  // The record's last entry that is `early`, which holds for all before one that it holds for.
  absl::StatusOr<std::optional<LogEntry>> Last(const Record& record,
                                               absl::FunctionRef<bool(const LogEntry&)> early);

  // What the record showed after `entry`.
  absl::StatusOr<Golden> Rebuild(LogEntry entry);

  // Visits a record's entries from its first to the one at `last`, each with what the record
  // showed before it.
  absl::Status Replay(uint64_t last,
                      absl::FunctionRef<absl::Status(const LogEntry&, const Golden&)> visit);

 private:
  const storage::Snapshot& snapshot_;
  std::string block_;  // The block that was last read,
  std::vector<absl::string_view> entries_;
  uint64_t block_end_ = 0;  // and the sequence of its last entry.
};

}  // namespace ingot
