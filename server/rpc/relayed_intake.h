// The batches of one stream of writes, on their way to the node that owns their domain.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <thread>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/rpc/relay.h"

namespace ingot {

// Not thread-safe.
class RelayedIntake {
 public:
  using Settled = std::function<void(const absl::Status&)>;

  explicit RelayedIntake(std::unique_ptr<Relay> relay);
  // Every batch must have been settled.
  ~RelayedIntake();

  // Calls `settled`, on another thread and in order, once `response` has come or never will.
  void Submit(const v1::IncorporateStreamRequest& request, v1::IncorporateStreamResponse& response,
              Settled settled);

 private:
  struct Awaited {
    v1::IncorporateStreamResponse* response = nullptr;  // Null ends the stream.
    Settled settled;
  };

  void Expect(Awaited awaited);
  void ReceiveAll();

  const std::unique_ptr<Relay> relay_;
  absl::Mutex mutex_;
  std::deque<Awaited> awaited_ ABSL_GUARDED_BY(mutex_);
  std::thread receiver_;
};

}  // namespace ingot
