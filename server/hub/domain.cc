#include "server/hub/domain.h"

#include <future>
#include <utility>

#include "base/limits.h"

namespace ingot {
namespace {

// More would hold a small write up for long, and no longer fit the processor's cache.
constexpr size_t kEntitiesPerCommit = limits::kBatchEntities;

// The size of a job that shares its commit with no other.
constexpr size_t kAlone = kEntitiesPerCommit + 1;

constexpr int kReadAttempts = 10;

}  // namespace

Domain::Domain(std::unique_ptr<Ledger> ledger)
    : ledger_(std::move(ledger)), writer_(&Domain::WriteUntilClosed, this) {}

Domain::~Domain() {
  {
    const absl::MutexLock lock(&mutex_);
    closed_ = true;
  }
  writer_.join();
}

void Domain::Submit(Job job) {
  const absl::MutexLock lock(&mutex_);
  queue_.push_back(std::move(job));
}

absl::Status Domain::Write(Work work) {
  const auto outcome = std::make_shared<std::promise<absl::Status>>();
  Submit({std::move(work), kAlone,
          [outcome](const absl::Status& status) { outcome->set_value(status); }});
  return outcome->get_future().get();
}

absl::Status Domain::Read(absl::FunctionRef<absl::Status(Transaction&)> work) {
  for (int attempt = 1;; ++attempt) {
    Transaction txn(*ledger_, Transaction::Kind::kScratch);
    absl::Status status = work(txn);
    if (!txn.overtaken() || attempt == kReadAttempts) return status;
    // The writer publishes its view just after the index.
    std::this_thread::sleep_for(std::chrono::milliseconds(attempt));
  }
}

void Domain::WriteUntilClosed() {
  for (std::vector<Job> group = NextGroup(); !group.empty(); group = NextGroup()) {
    Transaction txn(*ledger_, Transaction::Kind::kDurable);
    absl::Status status = ledger_->failure();
    if (status.ok()) status = txn.LoadIndex();
    for (const Job& job : group) {
      if (status.ok()) status = job.work(txn);
    }
    if (status.ok()) status = txn.Commit();
    for (const Job& job : group) job.done(status);
    group.clear();
  }
}

std::vector<Domain::Job> Domain::NextGroup() {
  const absl::MutexLock lock(&mutex_, absl::Condition(this, &Domain::HasNews));
  std::vector<Job> group;
  size_t entities = 0;
  while (!queue_.empty()) {
    entities += queue_.front().entities;
    if (!group.empty() && entities > kEntitiesPerCommit) break;
    group.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  return group;
}

}  // namespace ingot
