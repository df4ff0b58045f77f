// One domain at work: its ledger, and the one thread that writes to it.
//
// Taking writes in turn rules out the races that make duplicate records, and lets all that are
// waiting share one sync. Reads never wait for it.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "server/ledger/ledger.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Thread-safe.
class Domain {
 public:
  // An error throws away what the transaction has not committed.
  using Work = std::function<absl::Status(Transaction&)>;

  // Work that shares its commit, and its fate, with the jobs that wait beside it.
  struct Job {
    Work work;
    size_t entities = 0;  // How much work it is.
    std::function<void(const absl::Status&)>
        done;  // Called on the writer's thread, after the sync.
  };

  explicit Domain(std::unique_ptr<Ledger> ledger);
  // Finishes all that was submitted.
  ~Domain();

  Ledger& ledger() { return *ledger_; }

  // Jobs run in the order of these calls.
  void Submit(Job job);

  // Runs `work` on the writer in a transaction of its own, commits, and waits for that.
  absl::Status Write(Work work);

  // Runs `work` on this thread in a scratch transaction, and again if that was overtaken.
  absl::Status Read(absl::FunctionRef<absl::Status(Transaction&)> work);

 private:
  void WriteUntilClosed();
  std::vector<Job> NextGroup();
  bool HasNews() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return closed_ || !queue_.empty(); }

  const std::unique_ptr<Ledger> ledger_;
  absl::Mutex mutex_;
  std::deque<Job> queue_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread writer_;
};

}  // namespace ingot
