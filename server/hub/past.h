// Records as they were at an earlier moment.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/status_macros.h"
#include "google/protobuf/timestamp.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The OutOfRange for a moment that pruning has removed.
absl::Status PrunedError(const Transaction& txn);

inline bool IsPruned(const Transaction& txn, Nanos time) {
  return txn.base().head.pruned_through != 0 && time < txn.base().head.pruned_time;
}

// InvalidArgument or OutOfRange unless the domain has reached `sequence`, and not pruned it.
absl::Status CheckSequence(const Transaction& txn, int64_t sequence);

// InvalidArgument unless it is a valid timestamp.
absl::StatusOr<Nanos> ReadTime(const google::protobuf::Timestamp& time);

// A whole domain at one sequence. Its transaction must outlive it. Not thread-safe.
class Vantage {
 public:
  // Returns whether to go on. The record has no entities, and lasts for the call only.
  using Visitor = absl::FunctionRef<absl::StatusOr<bool>(const Record&)>;

  // The present.
  explicit Vantage(const Transaction& txn) : Vantage(txn, txn.sequence(), txn.model()) {}
  // One that was found earlier.
  Vantage(const Transaction& txn, uint64_t sequence, std::shared_ptr<const CompiledModel> model)
      : txn_(&txn), sequence_(sequence), model_(std::move(model)) {}

  // A change of model shows all at once, so a moment within one gives that just before it.
  static absl::StatusOr<Vantage> At(const Transaction& txn, int64_t sequence);
  static absl::StatusOr<Vantage> At(const Transaction& txn,
                                    const google::protobuf::Timestamp& time);
  // By a request's `as_of` or `sequence`.
  template <class Request>
  static absl::StatusOr<Vantage> Of(const Transaction& txn, const Request& request) {
    if (request.has_as_of()) return At(txn, request.as_of());
    return request.has_sequence() ? At(txn, request.sequence()) : Vantage(txn);
  }

  uint64_t sequence() const { return sequence_; }
  bool is_present() const { return sequence_ == txn_->sequence(); }
  // Today's, unless a field has since been dropped or retyped; then that of the day.
  const std::shared_ptr<const CompiledModel>& model() const { return model_; }
  const Schema& schema() const { return *model_->schema; }

  // Visits the records that were active or end-dated, from `first` on.
  absl::Status Scan(RecordNumber first, Visitor visit) const;
  // The same for those of `numbers`, in that order.
  absl::Status Visit(absl::Span<const RecordNumber> numbers, Visitor visit) const;

 private:
  absl::StatusOr<bool> Offer(absl::string_view stored, LogReader& log, Record& record,
                             Visitor visit) const;

  const Transaction* txn_;
  uint64_t sequence_;
  std::shared_ptr<const CompiledModel> model_;
};

// Turns `record` into the version of `entry`, which is one of its own. Its entities stay.
absl::Status Rewind(LogReader& log, LogEntry entry, Record& record);

// The entry of the version of `record` that a request's `version`, `as_of` or `sequence` picks, or
// of its latest if none is set. None if the record did not exist yet.
template <class Request>
absl::StatusOr<std::optional<LogEntry>> PickVersion(const Transaction& txn, LogReader& log,
                                                    const Record& record, const Request& request) {
  if (request.has_version() && (request.version() < 0 || request.version() > record.version)) {
    return absl::NotFoundError(absl::StrCat("the record has no version ", request.version(),
                                            "; its latest is ", record.version));
  }
  if (request.has_sequence()) RETURN_IF_ERROR(CheckSequence(txn, request.sequence()));
  ASSIGN_OR_RETURN(const Nanos time, ReadTime(request.as_of()));
  if (request.has_as_of() && IsPruned(txn, time)) return PrunedError(txn);
  auto picked = log.Last(record, [&](const LogEntry& entry) {
    if (request.has_version()) return entry.version <= request.version();
    if (request.has_as_of()) return entry.time <= time;
    return !request.has_sequence() || entry.sequence <= static_cast<uint64_t>(request.sequence());
  });
  if (picked.ok() && !*picked && request.version() > 0) return PrunedError(txn);
  return picked;
}

}  // namespace ingot
