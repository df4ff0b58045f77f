#include "server/cluster/seat.h"

#include <chrono>
#include <utility>

#include "absl/time/clock.h"
#include "base/status_macros.h"

namespace ingot::cluster {
namespace {

constexpr absl::Duration kPauseAfterTrouble = absl::Seconds(2);

absl::Status Moved() {
  return absl::UnavailableError("the domain is changing hands between nodes; try again");
}

// Returns after the jobs before it, whether or not it is refused.
void AwaitJobs(Domain& domain) {
  domain.Write(Caller::Trusted(), [](Transaction&) { return absl::OkStatus(); }).IgnoreError();
}

}  // namespace

absl::Status Seat::Follow(const StoreRow& row) {
  if (row.sequence != seen_.sequence || row.epoch != seen_.epoch) quiet_since_ = absl::Now();
  seen_ = row;
  FinishChange(row);
  if (owns() && (row.epoch != epoch_ || !copy_.domain->ledger().failure().ok())) Yield();
  // Until the epoch moves on, the row may be older than this node's own last commit.
  if (is_busy() || has_yielded(row) || absl::Now() < retry_at_) return absl::OkStatus();
  absl::Status status = Advance(row);
  if (absl::IsUnavailable(status)) return status;
  Note(std::move(status));
  return absl::OkStatus();
}

void Seat::Show(const StoreRow& row) {
  if (is_busy() || copy_.domain == nullptr) return;
  Ledger& ledger = copy_.domain->ledger();
  ledger.ShowFollowed();
  if (row.owner != setting_.node || row.epoch == epoch_ || !trouble_.ok()) return;
  state_ = State::kTaking;
  epoch_ = row.epoch;
  change_ = std::async(std::launch::async, &Seat::Take, this, row, copy_);
}

void Seat::Yield() {
  if (!owns()) return;
  state_ = State::kYielding;
  change_ = std::async(std::launch::async, [copy = copy_]() -> absl::StatusOr<Copy> {
    AwaitJobs(*copy.domain);
    *copy.writes = false;
    AwaitJobs(*copy.domain);
    return copy;
  });
}

absl::StatusOr<Seat::Copy> Seat::Open(const StoreRow& row, uint64_t sequence) const {
  auto store =
      std::make_unique<storage::postgres::LeasedStore>(setting_.database, row.id, sequence);
  Copy copy = {.store = store.get(), .writes = std::make_shared<std::atomic<bool>>(false)};
  const Surroundings& surroundings = setting_.domains.surroundings();
  ASSIGN_OR_RETURN(auto ledger,
                   Ledger::Open(std::move(store), surroundings.clock, surroundings.new_secret()));
  if (setting_.keeps_warm) RETURN_IF_ERROR(ledger->LoadIndex().status());
  copy.domain =
      std::make_shared<Domain>(std::move(ledger), [writes = copy.writes, &lease = setting_.lease] {
        return *writes && lease.is_held() ? absl::OkStatus() : Moved();
      });
  return copy;
}

absl::StatusOr<Seat::Copy> Seat::Take(const StoreRow& row, Copy copy) const {
  // Readers keep the domain as it was before a job that was cut short, while another finishes it.
  const bool is_mid_job = row.sequence != row.published;
  if (is_mid_job) {
    ASSIGN_OR_RETURN(copy, Open(row, row.sequence));
  }
  copy.store->WriteIn(row.epoch);
  *copy.writes = true;
  absl::Status status = setting_.domains.Recover(*copy.domain);
  if (status.ok() && is_mid_job) {
    status = copy.domain->Write(Caller::Trusted(), [](Transaction& txn) {
      txn.SaveHead();
      return absl::OkStatus();
    });
  }
  if (status.ok()) return copy;
  *copy.writes = false;
  copy.domain->ledger().Retire(Moved());
  return status;
}

void Seat::FinishChange(const StoreRow& row) {
  if (!change_.valid() || change_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    return;
  }
  absl::StatusOr<Copy> changed = change_.get();
  state_ = state_ == State::kTaking && changed.ok() ? State::kOwning : State::kFollowing;
  if (changed.ok()) {
    Install(row, *std::move(changed));
  } else if (!absl::IsUnavailable(changed.status())) {
    Note(changed.status());
  }
}

absl::Status Seat::Advance(const StoreRow& row) {
  if (copy_.domain != nullptr && copy_.domain->ledger().failure().ok()) {
    Ledger& ledger = copy_.domain->ledger();
    const uint64_t shown = ledger.view()->snapshot->sequence();
    if (row.published == shown) return absl::OkStatus();
    // The first commit brings the domain's secret, which a ledger takes only when it is opened.
    if (shown != 0 && row.published > shown) {
      copy_.store->MoveTo(row.published);
      if (ledger.Follow().ok()) return absl::OkStatus();
      ledger.Retire(Moved());
    }
  }
  ASSIGN_OR_RETURN(Copy opened, Open(row, row.published));
  Install(row, std::move(opened));
  return absl::OkStatus();
}

void Seat::Install(const StoreRow& row, Copy copy) {
  if (copy.domain == copy_.domain) return;
  if (copy_.domain != nullptr) copy_.domain->ledger().Retire(Moved());
  copy_ = std::move(copy);
  setting_.domains.Install(row.name, copy_.domain);
}

void Seat::Note(absl::Status trouble) {
  trouble_ = std::move(trouble);
  if (!trouble_.ok()) retry_at_ = absl::Now() + kPauseAfterTrouble;
}

}  // namespace ingot::cluster
