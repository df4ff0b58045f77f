// Calls to a hub, for any of its services. The RPC is found from the request's type, so a new one
// needs no code here, and gRPC's slow headers stay in one file.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "google/protobuf/arena.h"
#include "google/protobuf/message.h"

namespace grpc {
class Channel;
}

namespace ingot::client {

// What a client shows to a hub. docs/access.md has the details.
struct Credentials {
  std::string token;  // Empty for none.
  // The folder with the authority to trust, and perhaps the client's own certificate. With none,
  // loopback is called without TLS, and any other host is checked against the system's authorities.
  std::string tls_folder;
};

// One call, of any kind. It goes on taking answers while it sends, so neither side can stall the
// other. Dropping it cancels the call. Not thread-safe.
class Stream {
 public:
  Stream(std::shared_ptr<grpc::Channel> channel, const std::string& token,
         const google::protobuf::Descriptor& request);
  ~Stream();

  // Returns once the message is on its way. False if the call is over; Receive then says why.
  bool Send(const google::protobuf::Message& request);
  // Says that no more will be sent.
  void CloseSend();

  // Whether Receive would return at once.
  bool Ready();
  // Waits for the next answer. False once the call has ended well.
  absl::StatusOr<bool> Receive(google::protobuf::Message& response);

  // Receives all that are left, and stops at the first error that `take` returns.
  template <typename Response, typename Take>
  absl::Status ForEach(Take take) {
    while (true) {
      google::protobuf::Arena arena;
      auto& response = *google::protobuf::Arena::CreateMessage<Response>(&arena);
      ASSIGN_OR_RETURN(const bool received, Receive(response));
      if (!received) return absl::OkStatus();
      RETURN_IF_ERROR(take(response));
    }
  }

 private:
  class Call;
  std::unique_ptr<Call> call_;
};

class Connection {
 public:
  explicit Connection(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

  // Fails if no hub answers at HOST:PORT.
  static absl::StatusOr<Connection> Dial(const std::string& address,
                                         const Credentials& credentials = {});

  // The same connection, for the holder of another token, or of none if it is empty.
  Connection As(std::string token) const {
    Connection other(channel_);
    other.token_ = std::move(token);
    return other;
  }

  // After an outage: tries to connect now, and waits a moment for that. Left to itself, gRPC would
  // go on failing calls for several seconds after the hub is back.
  void Reconnect() const;

  // Calls an RPC that has one answer.
  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request) const {
    absl::StatusOr<Response> answer = absl::InternalError("the hub gave no answer");
    RETURN_IF_ERROR(ForEach<Response>(request, [&](const Response& response) {
      answer = response;
      return absl::OkStatus();
    }));
    return answer;
  }

  // Calls an RPC that streams its answers, and stops at the first error that `take` returns.
  template <typename Response, typename Take>
  absl::Status ForEach(const google::protobuf::Message& request, Take take) const {
    Stream stream(channel_, token_, *request.GetDescriptor());
    if (stream.Send(request)) stream.CloseSend();
    return stream.ForEach<Response>(take);
  }

  // Starts an RPC that streams both ways.
  template <typename Request>
  std::unique_ptr<Stream> Open() const {
    return std::make_unique<Stream>(channel_, token_, *Request::descriptor());
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
  std::string token_;
};

// Keeps gRPC's own log off the terminal, unless GRPC_VERBOSITY asks for it.
void QuietenGrpc();

}  // namespace ingot::client
