#include "server/cluster/lease.h"

#include "base/status_macros.h"

namespace ingot::cluster {
namespace {

constexpr int kRenewalsPerLease = 5;

}  // namespace

Lease::Lease(storage::postgres::Roster& roster, absl::Duration length)
    : roster_(roster), length_(length) {
  renewer_.emplace(length / kRenewalsPerLease, [this] {
    const absl::MutexLock lock(&mutex_);
    Renew().IgnoreError();  // It then runs out, which is what the others should see.
  });
}

Lease::~Lease() {
  renewer_.reset();
  roster_.Leave().IgnoreError();
}

absl::Status Lease::Announce(const std::string& address) {
  const absl::MutexLock lock(&mutex_);
  address_ = address;
  return Renew();
}

// Counted from before the request, so it ends here no later than in the database.
absl::Status Lease::Renew() {
  const auto length = absl::ToChronoNanoseconds(length_);
  const Steady::time_point start = Steady::now();
  RETURN_IF_ERROR(roster_.Renew(address_, length_));
  const Steady::time_point before = held_until_;
  const bool is_late = before != Steady::time_point() && Steady::now() > before - length / 2;
  if (is_late) steady_from_ = Steady::now() + length / 2;
  held_until_ = start + length;
  return absl::OkStatus();
}

}  // namespace ingot::cluster
