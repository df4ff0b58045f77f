#include "client/connection/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <cstdlib>
#include <deque>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/loopback.h"
#include "base/tls.h"
#include "google/protobuf/descriptor.h"

namespace ingot::client {
namespace {

using google::protobuf::Message;

constexpr auto kConnectTimeout = std::chrono::seconds(10);
constexpr auto kReconnectWait = std::chrono::milliseconds(250);

// Each RPC has a request type of its own, in the file of its service.
std::string MethodPath(const google::protobuf::Descriptor& request) {
  for (int s = 0; s < request.file()->service_count(); ++s) {
    const auto& service = *request.file()->service(s);
    for (int m = 0; m < service.method_count(); ++m) {
      if (service.method(m)->input_type() != &request) continue;
      return absl::StrCat("/", service.full_name(), "/", service.method(m)->name());
    }
  }
  return absl::StrCat("/", request.full_name());  // The hub answers UNIMPLEMENTED.
}

absl::Status FromGrpc(const grpc::Status& status) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  if (code == absl::StatusCode::kUnavailable) {
    return {code, absl::StrCat("the hub is unavailable: ", status.error_message())};
  }
  if (code == absl::StatusCode::kUnimplemented && status.error_message().empty()) {
    return {code, "the server does not offer this call; is it an Ingot hub of this version?"};
  }
  return {code, status.error_message()};
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Secure(const std::string& folder) {
  grpc::SslCredentialsOptions options;
  if (folder.empty()) return grpc::SslCredentials(options);
  const std::filesystem::path files = folder;
  ASSIGN_OR_RETURN(options.pem_root_certs, tls::ReadCredential(files / tls::kAuthority));
  if (std::error_code error; exists(files / tls::kClient, error)) {
    ASSIGN_OR_RETURN(options.pem_cert_chain, tls::ReadCredential(files / tls::kClient));
    ASSIGN_OR_RETURN(options.pem_private_key, tls::ReadCredential(files / tls::kClientKey));
  }
  return grpc::SslCredentials(options);
}

absl::Status NoAnswer(const std::string& address, bool is_plain) {
  return absl::UnavailableError(absl::StrCat(
      "no hub answers at ", address,
      is_plain
          ? "; check the address, give --tls DIR if it has TLS, or start one with `ingot serve`"
          : " over TLS; check the address, that its certificate is for that host, and that "
            "--tls DIR has its ca.pem, and a client.pem if it asks for one"));
}

}  // namespace

// An operation's tag is the address of the flag that says that it is under way.
class Stream::Call {
 public:
  Call(std::shared_ptr<grpc::Channel> channel, const std::string& token, const std::string& method)
      : stub_(std::move(channel)), rpc_(stub_.PrepareCall(&context_, method, &queue_)) {
    // gRPC aborts on a header that is not printable. No token is changed by this.
    if (!token.empty()) context_.AddMetadata("authorization", "Bearer " + absl::CHexEscape(token));
    rpc_->StartCall(Begin(writing_));
    Await(writing_);
    rpc_->Read(&incoming_, Begin(reading_));
  }

  ~Call() {
    context_.TryCancel();
    Await(reading_);
    Finish().IgnoreError();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  bool Send(const Message& request) {
    if (!reading_ || refused_) return false;
    grpc::ByteBuffer bytes;
    bool owned = false;
    refused_ = !grpc::SerializationTraits<Message>::Serialize(request, &bytes, &owned).ok();
    if (refused_) {
      context_.TryCancel();
      return false;
    }
    rpc_->Write(bytes, Begin(writing_));
    Await(writing_);
    return !refused_;
  }

  void CloseSend() {
    if (!reading_ || refused_) return;
    rpc_->WritesDone(Begin(writing_));
    Await(writing_);
  }

  bool Ready() {
    while (reading_ && HandleEvent(gpr_time_0(GPR_CLOCK_MONOTONIC))) {
      if (!answers_.empty()) break;
    }
    return !answers_.empty() || !reading_;
  }

  absl::StatusOr<bool> Receive(Message& response) {
    while (answers_.empty() && reading_) HandleEvent();
    if (answers_.empty()) {
      RETURN_IF_ERROR(Finish());
      return false;
    }
    const grpc::Status parsed =
        grpc::SerializationTraits<Message>::Deserialize(&answers_.front(), &response);
    answers_.pop_front();
    if (!parsed.ok()) return FromGrpc(parsed);
    return true;
  }

 private:
  static void* Begin(bool& under_way) {
    under_way = true;
    return &under_way;
  }

  void Await(const bool& under_way) {
    while (under_way) HandleEvent();
  }

  // False if nothing happened in time. A read is kept under way until the answers end.
  bool HandleEvent(gpr_timespec deadline = gpr_inf_future(GPR_CLOCK_MONOTONIC)) {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
    *static_cast<bool*>(tag) = false;
    if (tag == &writing_ && !ok) refused_ = true;
    if (tag == &reading_ && ok) {
      answers_.emplace_back().Swap(&incoming_);
      rpc_->Read(&incoming_, Begin(reading_));
    }
    return true;
  }

  absl::Status Finish() {
    if (!std::exchange(finished_, true)) {
      rpc_->Finish(&status_, Begin(finishing_));
      Await(finishing_);
    }
    return FromGrpc(status_);
  }

  grpc::GenericStub stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> rpc_;
  grpc::ByteBuffer incoming_;
  std::deque<grpc::ByteBuffer> answers_;
  grpc::Status status_;
  bool reading_ = false;
  bool writing_ = false;
  bool finishing_ = false;
  bool refused_ = false;
  bool finished_ = false;
};

Stream::Stream(std::shared_ptr<grpc::Channel> channel, const std::string& token,
               const google::protobuf::Descriptor& request)
    : call_(std::make_unique<Call>(std::move(channel), token, MethodPath(request))) {}

Stream::~Stream() = default;

bool Stream::Send(const Message& request) { return call_->Send(request); }

void Stream::CloseSend() { call_->CloseSend(); }

bool Stream::Ready() { return call_->Ready(); }

absl::StatusOr<bool> Stream::Receive(Message& response) { return call_->Receive(response); }

absl::StatusOr<Connection> Connection::Dial(const std::string& address,
                                            const Credentials& credentials) {
  grpc::ChannelArguments arguments;
  // gRPC would send even these to the proxy in `https_proxy`.
  const std::string host = absl::AsciiStrToLower(address.substr(0, address.rfind(':')));
  if (IsLoopbackHost(host)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const bool is_plain = IsLoopbackHost(host) && credentials.tls_folder.empty();
  ASSIGN_OR_RETURN(const auto security,
                   is_plain ? grpc::InsecureChannelCredentials() : Secure(credentials.tls_folder));
  auto channel = grpc::CreateCustomChannel(address, security, arguments);
  const auto deadline = std::chrono::system_clock::now() + kConnectTimeout;
  for (auto state = channel->GetState(true); state != GRPC_CHANNEL_READY;
       state = channel->GetState(true)) {
    if (state == GRPC_CHANNEL_TRANSIENT_FAILURE || !channel->WaitForStateChange(state, deadline)) {
      return NoAnswer(address, is_plain);
    }
  }
  return Connection(std::move(channel)).As(credentials.token);
}

void Connection::Reconnect() const {
  grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
  channel_->WaitForConnected(std::chrono::system_clock::now() + kReconnectWait);
}

void QuietenGrpc() {
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
}

}  // namespace ingot::client
