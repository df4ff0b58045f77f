// One call, from the door to its answer: who makes it, whether they may, and what came of it.
#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "google/protobuf/message.h"
#include "server/access/policy.h"
#include "server/hub/hub.h"
#include "server/rpc/backend.h"

namespace ingot {

class Relay;

class Call {
 public:
  // `request` is the type of the RPC's requests.
  Call(Backend& backend, const grpc::ServerContextBase& context,
       const google::protobuf::Descriptor& request);
  ~Call();

  // Finds out who calls, the first time, and after that whether they still may.
  absl::Status Authenticate();
  // Authenticates. Must pass before the handler gets `request`, which it may amend as Authorise
  // does. A stream of requests calls it for each.
  absl::Status Admit(google::protobuf::Message& request);

  // After the first Admit. Null once it can run here, and otherwise the same call to another node.
  absl::StatusOr<std::unique_ptr<Relay>> Route();

  Hub& hub() { return hub_; }

  // The last step: counts and logs the call.
  grpc::Status Finish(const absl::Status& status);

 private:
  absl::Status Identify();
  absl::Status TakePlace();
  absl::Status CheckWaiting() const;
  void WriteLog(absl::StatusCode code, std::chrono::duration<double> took) const;

  Backend& backend_;
  const grpc::ServerContextBase& context_;
  const Policy* const policy_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Caller caller_;
  Hub hub_;
  std::string token_hash_;  // Empty if it needed no token.
  std::string domain_;
  std::atomic<size_t>* place_ = nullptr;  // The count of open streams that it is in.
};

// Where the answers of another node go. Only a call that runs on any node may do without.
struct Reply {
  google::protobuf::Message* response = nullptr;
  std::function<absl::Status()> send;  // Called for each `response` of a stream.
};

// A whole call with one request, which is gRPC's own copy.
grpc::Status Serve(Backend& backend, grpc::ServerContext& context,
                   const google::protobuf::Message& request,
                   absl::FunctionRef<absl::Status(Hub&)> handle, const Reply& reply = {});

}  // namespace ingot
