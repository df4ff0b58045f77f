#include "server/hub/domain.h"

#include <future>
#include <utility>

#include "base/limits.h"

namespace ingot {
namespace {

// A commit starts at this size, or sooner if nothing more is waiting.
constexpr size_t kEntitiesPerCommit = limits::kBatchEntities;
// While a slow sync holds that up, the transaction may grow to this.
constexpr size_t kMostOpenEntities = 8 * kEntitiesPerCommit;

void Finish(const std::vector<Domain::Job>& jobs, const absl::Status& status) {
  for (const Domain::Job& job : jobs) job.done(status);
}

}  // namespace

Domain::Domain(std::unique_ptr<Ledger> ledger, Permit permit)
    : ledger_(std::move(ledger)),
      permit_(std::move(permit)),
      writer_(&Domain::WriteUntilClosed, this),
      committer_(&Domain::CommitUntilClosed, this) {}

Domain::~Domain() {
  {
    const absl::MutexLock lock(&mutex_);
    closed_ = true;
  }
  writer_.join();
  committer_.join();
}

void Domain::Submit(Job job) {
  const absl::MutexLock lock(&mutex_);
  queue_.push_back(std::move(job));
}

size_t Domain::queued() {
  const absl::MutexLock lock(&mutex_);
  return queue_.size();
}

absl::Status Domain::Write(const Caller& caller, Work work) {
  const auto outcome = std::make_shared<std::promise<absl::Status>>();
  Submit({.caller = &caller,
          .work = std::move(work),
          .done = [outcome](const absl::Status& status) { outcome->set_value(status); },
          .alone = true});
  return outcome->get_future().get();
}

absl::Status Domain::Read(const Caller& caller,
                          absl::FunctionRef<absl::Status(Transaction&)> work) {
  Transaction txn(*ledger_, Transaction::Kind::kScratch, caller);
  return work(txn);
}

Domain::Step Domain::NextStep() const {
  const bool is_syncing = flight_.has_value();
  const bool may_share = !queue_.empty() && !queue_.front().alone;
  if (!open_.empty() && !is_syncing && (!may_share || open_entities_ >= kEntitiesPerCommit)) {
    return Step::kLaunch;
  }
  if (may_share) return open_entities_ < kMostOpenEntities ? Step::kRun : Step::kWait;
  if (is_syncing || !open_.empty()) return Step::kWait;
  if (txn_) return Step::kRest;
  if (!queue_.empty()) return Step::kRun;
  return closed_ ? Step::kClose : Step::kWait;
}

void Domain::WriteUntilClosed() {
  const auto has_step = [this] { return NextStep() != Step::kWait; };
  while (true) {
    mutex_.LockWhen(absl::Condition(&has_step));
    const Step step = NextStep();
    Job job;
    if (step == Step::kRun) {
      job = std::move(queue_.front());
      queue_.pop_front();
    }
    drained_ = step == Step::kClose;
    mutex_.Unlock();

    if (step == Step::kClose) return;
    if (step == Step::kRun) Run(std::move(job));
    if (step == Step::kLaunch) Launch();
    if (step == Step::kRest) txn_.reset();
  }
}

void Domain::Run(Job job) {
  // Asked first: until it is given, the view may move on under a transaction.
  absl::Status status = CheckPermit();
  if (!txn_) txn_.emplace(*ledger_, Transaction::Kind::kDurable, *job.caller);
  txn_->Serve(*job.caller);
  status.Update(ledger_->failure());
  // A job that shares a commit must not fail the others, and so asks this for itself.
  if (status.ok() && job.alone) status = job.caller->CheckWaiting();
  if (status.ok()) status = txn_->LoadIndex();
  if (status.ok()) status = job.work(*txn_);
  if (status.ok() && job.alone) status = txn_->Commit();
  open_entities_ += job.entities;
  const bool shares = !open_.emplace_back(std::move(job)).alone;
  if (status.ok() && shares) return;

  {
    // The next transaction must start from the commit that is under way.
    const auto is_synced = [this] { return !flight_.has_value(); };
    const absl::MutexLock lock(&mutex_, absl::Condition(&is_synced));
  }
  if (permit_ && txn_->base().snapshot->sequence() > ledger_->view()->snapshot->sequence()) {
    ledger_->Retire(absl::UnavailableError("a long job was cut short, and is being finished"));
  }
  txn_.reset();
  open_entities_ = 0;
  Finish(std::exchange(open_, {}), status);
}

void Domain::Launch() {
  Flight flight{txn_->Seal(), std::exchange(open_, {})};
  open_entities_ = 0;
  const absl::MutexLock lock(&mutex_);
  flight_ = std::move(flight);
}

void Domain::CommitUntilClosed() {
  const auto has_work = [this] { return flight_.has_value() || drained_; };
  while (true) {
    mutex_.LockWhen(absl::Condition(&has_work));
    const bool is_over = !flight_.has_value();
    const Flight flight = is_over ? Flight() : std::move(*flight_);
    mutex_.Unlock();
    if (is_over) return;

    Finish(flight.jobs, ledger_->Land(flight.sealed, /*publish=*/true).status());
    const absl::MutexLock lock(&mutex_);
    flight_.reset();
  }
}

}  // namespace ingot
