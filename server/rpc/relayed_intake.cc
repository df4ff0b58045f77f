#include "server/rpc/relayed_intake.h"

#include <utility>

namespace ingot {

RelayedIntake::RelayedIntake(std::unique_ptr<Relay> relay)
    : relay_(std::move(relay)), receiver_(&RelayedIntake::ReceiveAll, this) {}

RelayedIntake::~RelayedIntake() {
  Expect({});
  receiver_.join();
  relay_->CloseSend();
  relay_->Finish().IgnoreError();  // Each batch has had its outcome.
}

void RelayedIntake::Submit(const v1::IncorporateStreamRequest& request,
                           v1::IncorporateStreamResponse& response, Settled settled) {
  Expect({&response, std::move(settled)});
  relay_->Send(request, /*is_last=*/false);
}

void RelayedIntake::Expect(Awaited awaited) {
  const absl::MutexLock lock(&mutex_);
  awaited_.push_back(std::move(awaited));
}

void RelayedIntake::ReceiveAll() {
  const auto has_work = [this] { return !awaited_.empty(); };
  while (true) {
    mutex_.LockWhen(absl::Condition(&has_work));
    const Awaited next = std::move(awaited_.front());
    awaited_.pop_front();
    mutex_.Unlock();
    if (next.response == nullptr) return;
    absl::Status status;
    if (!relay_->Receive(*next.response)) {
      status = relay_->Finish();
      status.Update(absl::UnavailableError("the node that owns the domain gave no answer"));
    }
    next.settled(status);
  }
}

}  // namespace ingot
