#include "server/rpc/waiting_calls.h"

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/limits.h"
#include "base/status_macros.h"

namespace ingot {
namespace {

// A call that waits for a commit looks up each second. One that takes longer waits for its client.
constexpr absl::Duration kTimeToNoticeStop = absl::Milliseconds(1500);

}  // namespace

WaitingCalls::~WaitingCalls() {
  {
    const absl::MutexLock lock(&backend_.mutex);
    closed_ = true;
  }
  if (canceller_.joinable()) canceller_.join();
}

absl::Status WaitingCalls::Run(grpc::ServerContext& context,
                               absl::FunctionRef<absl::Status()> call) {
  {
    const absl::MutexLock lock(&backend_.mutex);
    if (open_.size() == limits::kOpenWatches) {
      return absl::ResourceExhaustedError(absl::StrCat(
          limits::kOpenWatches, " watches and long polls are open, the most; try again later"));
    }
    open_.insert(&context);
    if (!canceller_.joinable()) canceller_ = std::thread(&WaitingCalls::CancelStalledOnStop, this);
  }
  absl::Status status = call();
  const absl::MutexLock lock(&backend_.mutex);
  open_.erase(&context);
  return status;
}

absl::Status WaitingCalls::Check(const Caller& caller) const {
  RETURN_IF_ERROR(caller.CheckWaiting());
  const absl::MutexLock lock(&backend_.mutex);
  return backend_.stopping ? absl::UnavailableError("the server is stopping") : absl::OkStatus();
}

void WaitingCalls::CancelStalledOnStop() {
  const auto is_over = [this] {
    backend_.mutex.AssertReaderHeld();
    return backend_.stopping || closed_;
  };
  const auto have_ended = [this] { return open_.empty(); };
  const absl::MutexLock lock(&backend_.mutex, absl::Condition(&is_over));
  backend_.mutex.AwaitWithTimeout(absl::Condition(&have_ended), kTimeToNoticeStop);
  for (grpc::ServerContext* context : open_) context->TryCancel();
}

}  // namespace ingot
