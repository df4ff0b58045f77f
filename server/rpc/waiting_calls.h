// The calls that hold a thread while they wait for commits: watches and long polls.
#pragma once

#include <grpcpp/server_context.h>

#include <thread>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/rpc/backend.h"

namespace ingot {

// Keeps their number down, and ends them when the server stops. Thread-safe.
class WaitingCalls {
 public:
  explicit WaitingCalls(Backend& backend) : backend_(backend) {}
  ~WaitingCalls();

  // Runs `call`, unless too many are open.
  absl::Status Run(grpc::ServerContext& context, absl::FunctionRef<absl::Status()> call);

  // An error once a call should end.
  absl::Status Check(const Caller& caller) const;

 private:
  void CancelStalledOnStop();

  Backend& backend_;  // Its mutex guards the rest.
  absl::flat_hash_set<grpc::ServerContext*> open_;
  bool closed_ = false;
  std::thread canceller_;  // Started with the first call.
};

}  // namespace ingot
