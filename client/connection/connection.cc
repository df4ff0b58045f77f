#include "client/connection/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "base/headers.h"
#include "base/loopback.h"
#include "base/tls.h"
#include "client/connection/retry.h"
#include "google/protobuf/descriptor.h"
#include "ingot/v1/cluster_service.pb.h"

namespace ingot::client {
namespace {

using google::protobuf::Message;

constexpr auto kConnectTimeout = std::chrono::seconds(10);
constexpr auto kReconnectTimeout = std::chrono::seconds(2);  // Or while others are left to try.
constexpr absl::Duration kLongestFailover = absl::Minutes(2);
constexpr int kPingMilliseconds = 3000;
constexpr int kPingTimeoutMilliseconds = 5000;

// Each RPC has a request type of its own, in the file of its service.
const google::protobuf::MethodDescriptor* MethodOf(const google::protobuf::Descriptor& request) {
  for (int s = 0; s < request.file()->service_count(); ++s) {
    const auto& service = *request.file()->service(s);
    for (int m = 0; m < service.method_count(); ++m) {
      if (service.method(m)->input_type() == &request) return service.method(m);
    }
  }
  return nullptr;
}

std::string MethodPath(const google::protobuf::Descriptor& request) {
  const auto* method = MethodOf(request);
  if (method == nullptr) return "/" + request.full_name();  // The hub answers UNIMPLEMENTED.
  return absl::StrCat("/", method->service()->full_name(), "/", method->name());
}

bool IsUnary(const google::protobuf::Descriptor& request) {
  const auto* method = MethodOf(request);
  return method != nullptr && !method->client_streaming() && !method->server_streaming();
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

absl::StatusOr<std::shared_ptr<grpc::Channel>> Connect(const std::string& address,
                                                       const std::string& tls_folder, bool pings,
                                                       std::chrono::seconds timeout) {
  grpc::ChannelArguments arguments;
  // Otherwise it would take over the pauses of a channel that has failed.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  if (pings) {
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingMilliseconds);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMilliseconds);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  // gRPC would send even these to the proxy in `https_proxy`.
  const std::string host = absl::AsciiStrToLower(address.substr(0, address.rfind(':')));
  if (IsLoopbackHost(host)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const bool is_plain = IsLoopbackHost(host) && tls_folder.empty();
  ASSIGN_OR_RETURN(const auto security,
                   is_plain ? grpc::InsecureChannelCredentials() : Secure(tls_folder));
  auto channel = grpc::CreateCustomChannel(address, security, arguments);
  const auto deadline = std::chrono::system_clock::now() + timeout;
  for (auto state = channel->GetState(true); state != GRPC_CHANNEL_READY;
       state = channel->GetState(true)) {
    if (state == GRPC_CHANNEL_TRANSIENT_FAILURE || !channel->WaitForStateChange(state, deadline)) {
      return NoAnswer(address, is_plain);
    }
  }
  return channel;
}

}  // namespace

// An operation's tag is the address of the flag that says that it is under way.
class Stream::Call {
 public:
  Call(std::shared_ptr<grpc::Channel> channel, const std::string& token,
       const google::protobuf::Descriptor& request, std::optional<int64_t> sequence)
      : stub_(std::move(channel)) {
    // gRPC aborts on a header that is not printable. No token is changed by this.
    if (!token.empty()) context_.AddMetadata("authorization", "Bearer " + absl::CHexEscape(token));
    if (sequence) context_.AddMetadata(kSequenceHeader, absl::StrCat(*sequence));
    if (IsUnary(request)) return;
    rpc_ = stub_.PrepareCall(&context_, MethodPath(request), &queue_);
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
    if ((rpc_ && !reading_) || refused_ || finished_) return false;
    grpc::ByteBuffer bytes;
    bool owned = false;
    refused_ = !grpc::SerializationTraits<Message>::Serialize(request, &bytes, &owned).ok();
    if (refused_) {
      context_.TryCancel();
      return false;
    }
    if (!rpc_) return Exchange(MethodPath(*request.GetDescriptor()), bytes);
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

  // The whole of a unary call as one operation, which takes fewer packets and wakings.
  bool Exchange(const std::string& path, const grpc::ByteBuffer& request) {
    const auto rpc = stub_.PrepareUnaryCall(&context_, path, request, &queue_);
    rpc->StartCall();
    rpc->Finish(&incoming_, &status_, Begin(finishing_));
    Await(finishing_);
    finished_ = true;
    if (status_.ok()) answers_.emplace_back().Swap(&incoming_);
    return true;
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
    if (!std::exchange(finished_, true) && rpc_) {
      rpc_->Finish(&status_, Begin(finishing_));
      Await(finishing_);
    }
    return FromGrpc(status_);
  }

  grpc::GenericStub stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> rpc_;  // Null for a unary RPC.
  grpc::ByteBuffer incoming_;
  std::deque<grpc::ByteBuffer> answers_;
  grpc::Status status_ = grpc::Status::CANCELLED;  // Until the hub has given its own.
  bool reading_ = false;
  bool writing_ = false;
  bool finishing_ = false;
  bool refused_ = false;
  bool finished_ = false;
};

Stream::Stream(std::shared_ptr<grpc::Channel> channel, const std::string& token,
               const google::protobuf::Descriptor& request, std::optional<int64_t> sequence)
    : call_(std::make_unique<Call>(std::move(channel), token, request, sequence)) {}

Stream::~Stream() = default;

bool Stream::Send(const Message& request) { return call_->Send(request); }

void Stream::CloseSend() { call_->CloseSend(); }

bool Stream::Ready() { return call_->Ready(); }

absl::StatusOr<bool> Stream::Receive(Message& response) { return call_->Receive(response); }

struct Connection::Line {
  // Tries each address once, from `first` on.
  absl::Status Dial(size_t first, std::chrono::seconds last_timeout) {
    const size_t count = addresses.size();
    absl::Status failure;
    for (size_t tried = 0; tried < count; ++tried) {
      const size_t place = (first + tried) % count;
      auto connected = Connect(addresses[place], tls_folder, /*pings=*/count > 1,
                               tried + 1 == count ? last_timeout : kReconnectTimeout);
      failure = connected.status();
      if (absl::IsUnavailable(failure)) continue;
      RETURN_IF_ERROR(failure);
      const absl::MutexLock lock(&mutex);
      channel = *std::move(connected);
      current = place;
      return absl::OkStatus();
    }
    if (count < 2) return failure;
    return absl::UnavailableError(
        absl::StrCat("of ", count, " addresses none answers: ", failure.message()));
  }

  std::vector<std::string> addresses;  // None for a hub in this process.
  std::string tls_folder;
  std::atomic<size_t> current = 0;
  absl::Mutex mutex;
  std::shared_ptr<grpc::Channel> channel ABSL_GUARDED_BY(mutex);
};

Connection::Connection(std::shared_ptr<grpc::Channel> channel) : line_(std::make_shared<Line>()) {
  const absl::MutexLock lock(&line_->mutex);
  line_->channel = std::move(channel);
}

absl::StatusOr<Connection> Connection::Dial(const std::string& addresses,
                                            const Credentials& credentials) {
  const Connection connection(nullptr);
  Line& line = *connection.line_;
  for (const absl::string_view each : absl::StrSplit(addresses, ',', absl::SkipWhitespace())) {
    line.addresses.emplace_back(absl::StripAsciiWhitespace(each));
  }
  if (line.addresses.empty()) return absl::InvalidArgumentError("give the hub's HOST:PORT");
  line.tls_folder = credentials.tls_folder;
  RETURN_IF_ERROR(line.Dial(0, kConnectTimeout));
  return connection.As(credentials.token);
}

void Connection::Reconnect() const {
  line_->Dial(line_->current + 1, kReconnectTimeout).IgnoreError();
}

absl::Duration Connection::Patience() const {
  const auto status = Call<v1::GetStatusResponse>(v1::GetStatusRequest());
  const bool is_cluster = line_->addresses.size() > 1 || (status.ok() && status->shared());
  return is_cluster ? kLongestFailover : absl::ZeroDuration();
}

absl::Status Connection::Outlast(absl::Duration patience,
                                 absl::FunctionRef<absl::Status()> attempt) const {
  return RetryOutages(patience, [&](bool again) {
    if (again) Reconnect();
    return attempt();
  });
}

std::shared_ptr<grpc::Channel> Connection::channel() const {
  const absl::MutexLock lock(&line_->mutex);
  return line_->channel;
}

void QuietenGrpc() {
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
}

}  // namespace ingot::client
