#include "server/ledger/sealed_commit.h"

#include <utility>
#include <vector>

#include "base/status_macros.h"

namespace ingot {

SealedCommit::SealedCommit(std::shared_ptr<const storage::Snapshot> before, uint64_t sequence,
                           storage::Batch batch)
    : before_(std::move(before)),
      sequence_(sequence),
      batch_(std::move(batch)),
      by_key_(batch_.changes.size()) {
  for (const auto& [key, value] : batch_.changes) by_key_[key] = &value;
}

absl::StatusOr<std::vector<std::optional<std::string>>> SealedCommit::Get(
    absl::Span<const std::string> keys) const {
  std::vector<std::string> unchanged;
  for (const std::string& key : keys) {
    if (!by_key_.contains(key)) unchanged.push_back(key);
  }
  ASSIGN_OR_RETURN(auto stored, before_->Get(unchanged));
  std::vector<std::optional<std::string>> values;
  values.reserve(keys.size());
  auto next = stored.begin();
  for (const std::string& key : keys) {
    if (const auto changed = by_key_.find(key); changed != by_key_.end()) {
      values.push_back(*changed->second);
    } else {
      values.push_back(std::move(*next++));
    }
  }
  return values;
}

absl::Status SealedCommit::Scan(absl::string_view begin, absl::string_view end,
                                Visitor visit) const {
  written_.WaitForNotification();
  RETURN_IF_ERROR(after_.status());
  return (*after_)->Scan(begin, end, visit);
}

absl::StatusOr<std::shared_ptr<const storage::Snapshot>> SealedCommit::WriteTo(
    storage::Store& store) {
  if (absl::Status failed = store.Commit(before_->sequence(), sequence_, batch_); !failed.ok()) {
    return Abandon(std::move(failed));
  }
  after_ = store.Read();
  written_.Notify();
  return after_;
}

absl::Status SealedCommit::Abandon(absl::Status why) {
  after_ = why;
  written_.Notify();
  return why;
}

}  // namespace ingot
