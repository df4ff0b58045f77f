// Calls to a hub, for any of its services. The RPC is found from the request's type, so a new one
// needs no code here, and gRPC's slow headers stay in one file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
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
         const google::protobuf::Descriptor& request, std::optional<int64_t> sequence = {});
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

// Thread-safe. Its copies move from node to node together.
class Connection {
 public:
  explicit Connection(std::shared_ptr<grpc::Channel> channel);

  // `addresses` is HOST:PORT, or several of one cluster with commas between. Takes the first at
  // which a hub answers, and fails if there is none.
  static absl::StatusOr<Connection> Dial(const std::string& addresses,
                                         const Credentials& credentials = {});

  // The same connection, for the holder of another token, or of none if it is empty.
  Connection As(std::string token) const {
    Connection other = *this;
    other.token_ = std::move(token);
    return other;
  }

  // The same connection, whose reads need only show this sequence. With none they show the latest.
  Connection AtLeast(std::optional<int64_t> sequence) const {
    Connection other = *this;
    other.sequence_ = sequence;
    return other;
  }

  // After an outage: dials anew, from the next address on. If no hub answers, calls go on failing.
  void Reconnect() const;

  // How long an outage is worth waiting out: as long as a failover can take if the hub is a
  // cluster, and otherwise not at all. It asks the hub.
  absl::Duration Patience() const;
  // Repeats `attempt` through an outage, reconnecting each time, for as long as `patience` lasts.
  absl::Status Outlast(absl::Duration patience, absl::FunctionRef<absl::Status()> attempt) const;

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
    Stream stream(channel(), token_, *request.GetDescriptor(), sequence_);
    if (stream.Send(request)) stream.CloseSend();
    return stream.ForEach<Response>(take);
  }

  // Starts an RPC that streams both ways.
  template <typename Request>
  std::unique_ptr<Stream> Open() const {
    return std::make_unique<Stream>(channel(), token_, *Request::descriptor(), sequence_);
  }

 private:
  struct Line;

  std::shared_ptr<grpc::Channel> channel() const;

  std::shared_ptr<Line> line_;
  std::string token_;
  std::optional<int64_t> sequence_;
};

// Keeps gRPC's own log off the terminal, unless GRPC_VERBOSITY asks for it.
void QuietenGrpc();

}  // namespace ingot::client
