// A call that this node passes on to another.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/client_callback.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "google/protobuf/message.h"

namespace ingot {

// One thread may send while another receives. Dropping it cancels the call.
class Relay final
    : private grpc::ClientBidiReactor<google::protobuf::Message, google::protobuf::Message> {
 public:
  // While it waits it keeps asking `check`, whose error ends the call.
  Relay(std::shared_ptr<grpc::Channel> channel, std::unique_ptr<grpc::ClientContext> context,
        const std::string& method, std::function<absl::Status()> check);
  ~Relay() override;

  // If the call is over, Receive and Finish say so.
  void Send(const google::protobuf::Message& request, bool is_last);
  void CloseSend();
  // False once the answers have ended.
  bool Receive(google::protobuf::Message& response);
  // Waits for the call's status.
  absl::Status Finish();

 private:
  void OnWriteDone(bool ok) override { Note(written_, ok); }
  void OnReadDone(bool ok) override { Note(read_, ok); }
  void OnDone(const grpc::Status& status) override;

  bool Start(const std::function<void()>& operation);
  void Note(std::optional<bool>& event, bool ok);
  bool Await(std::optional<bool>& event);

  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<grpc::ClientContext> context_;
  const std::function<absl::Status()> check_;

  absl::Mutex starting_;  // No operation may start once the call has been let go.
  bool is_held_ ABSL_GUARDED_BY(starting_) = true;

  absl::Mutex mutex_;  // Guards the rest.
  std::optional<bool> written_;
  std::optional<bool> read_;
  std::optional<bool> done_;
  absl::Status status_;
  absl::Status why_cancelled_ = absl::UnavailableError("the node that owns the domain is stopping");
};

}  // namespace ingot
