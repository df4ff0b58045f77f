// One domain at work: its ledger, and the one thread that writes to it.
//
// Taking writes in turn rules out the races that make duplicate records, and lets all that are
// waiting share one sync. A second thread does the syncing, while the writer works on the next
// commit. Reads wait for neither.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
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
    const Caller* caller = nullptr;  // Must last until the job is done.
    Work work;
    size_t entities = 0;  // How much work it is.
    // Called after the sync, on one of the domain's threads, in the order of the jobs.
    std::function<void(const absl::Status&)> done;
    bool alone = false;  // Shares nothing, and may commit as it goes.
  };

  // Says whether this process may write just now. Thread-safe.
  using Permit = std::function<absl::Status()>;

  // With no `permit`, it always may.
  explicit Domain(std::unique_ptr<Ledger> ledger, Permit permit = nullptr);
  // Finishes all that was submitted.
  ~Domain();

  Ledger& ledger() { return *ledger_; }

  // The error that a job would now be refused with, if another process may be the writer.
  absl::Status CheckPermit() const { return permit_ ? permit_() : absl::OkStatus(); }

  // Jobs run in the order of these calls.
  void Submit(Job job);

  // How many wait for their turn.
  size_t queued();

  // Runs `work` on the writer in a transaction of its own, commits, and waits for that.
  absl::Status Write(const Caller& caller, Work work);

  // Runs `work` on this thread in a scratch transaction.
  absl::Status Read(const Caller& caller, absl::FunctionRef<absl::Status(Transaction&)> work);

 private:
  enum class Step { kWait, kRun, kLaunch, kRest, kClose };

  // The one commit that may be under way.
  struct Flight {
    Sealed sealed;
    std::vector<Job> jobs;
  };

  Step NextStep() const;
  void WriteUntilClosed();
  void Run(Job job);
  void Launch();
  void CommitUntilClosed();

  const std::unique_ptr<Ledger> ledger_;
  const Permit permit_;

  absl::Mutex mutex_;
  std::deque<Job> queue_ ABSL_GUARDED_BY(mutex_);
  std::optional<Flight> flight_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  bool drained_ ABSL_GUARDED_BY(mutex_) = false;

  // The writer's. Other threads read them only in NextStep, while it waits.
  std::optional<Transaction> txn_;
  std::vector<Job> open_;  // Done in txn_, and not yet sealed.
  size_t open_entities_ = 0;

  std::thread writer_;
  std::thread committer_;
};

}  // namespace ingot
