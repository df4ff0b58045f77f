#include "server/rpc/relay.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <utility>

namespace ingot {
namespace {

using google::protobuf::Message;

constexpr absl::Duration kPauseBetweenChecks = absl::Milliseconds(100);

}  // namespace

Relay::Relay(std::shared_ptr<grpc::Channel> channel, std::unique_ptr<grpc::ClientContext> context,
             const std::string& method, std::function<absl::Status()> check)
    : channel_(std::move(channel)), context_(std::move(context)), check_(std::move(check)) {
  grpc::TemplatedGenericStub<Message, Message>(channel_).PrepareBidiStreamingCall(
      context_.get(), method, grpc::StubOptions(), this);
  AddHold();
  StartCall();
}

Relay::~Relay() {
  context_->TryCancel();
  Finish().IgnoreError();
}

void Relay::Send(const Message& request, bool is_last) {
  grpc::WriteOptions options;
  if (is_last) options.set_last_message();
  if (Start([&] { StartWrite(&request, options); })) Await(written_);
}

void Relay::CloseSend() {
  Start([&] { StartWritesDone(); });
}

bool Relay::Receive(Message& response) {
  return Start([&] { StartRead(&response); }) && Await(read_);
}

absl::Status Relay::Finish() {
  bool was_held = false;
  {
    const absl::MutexLock lock(&starting_);
    was_held = std::exchange(is_held_, false);
  }
  if (was_held) {
    RemoveHold();
    Await(done_);
  }
  const absl::MutexLock lock(&mutex_);
  return status_;
}

void Relay::OnDone(const grpc::Status& status) {
  const absl::MutexLock lock(&mutex_);
  done_ = true;
  // The owner also cancels what reaches it while it stops, and that may be tried again.
  status_ = status.error_code() == grpc::StatusCode::CANCELLED
                ? why_cancelled_
                : absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                               status.error_message());
}

bool Relay::Start(const std::function<void()>& operation) {
  const absl::MutexLock lock(&starting_);
  if (is_held_) operation();
  return is_held_;
}

void Relay::Note(std::optional<bool>& event, bool ok) {
  const absl::MutexLock lock(&mutex_);
  event = ok;
}

bool Relay::Await(std::optional<bool>& event) {
  const auto has_come = [&] { return event.has_value(); };
  while (!mutex_.LockWhenWithTimeout(absl::Condition(&has_come), kPauseBetweenChecks)) {
    mutex_.Unlock();
    const absl::Status checked = check_();
    if (checked.ok()) continue;
    {
      const absl::MutexLock lock(&mutex_);
      why_cancelled_ = checked;
    }
    context_->TryCancel();
  }
  const bool ok = *std::exchange(event, std::nullopt);
  mutex_.Unlock();
  return ok;
}

}  // namespace ingot
