#include "server/rpc/incorporate_stream.h"

#include <google/protobuf/arena.h>

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/arena.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/intake.h"
#include "server/rpc/call.h"
#include "server/rpc/relayed_intake.h"

namespace ingot {
namespace {

using google::protobuf::Arena;
using Ticks = std::chrono::steady_clock;

// Once a stream has ended in an error, gRPC's client drops the answers that it has yet to read.
constexpr std::chrono::milliseconds kTimeToReadAnswers(500);

// One batch and its answer.
struct Exchange {
  Arena arena{LargeBlocks()};
  v1::IncorporateStreamRequest* request =
      Arena::CreateMessage<v1::IncorporateStreamRequest>(&arena);
  v1::IncorporateStreamResponse* response =
      Arena::CreateMessage<v1::IncorporateStreamResponse>(&arena);
  std::optional<Intake::Batch> batch;  // Unless it is relayed,
  absl::Status relayed;                // in which case this says how it went.
  size_t bytes = 0;
  bool settled = false;  // Guarded by the backend's mutex.
};

// gRPC's threads only note events. The stream's own thread does the work.
class Stream : public IncorporateReactor {
 public:
  Stream(Backend& backend, grpc::CallbackServerContext& context)
      : backend_(backend),
        call_(backend, context, *v1::IncorporateStreamRequest::descriptor()),
        intake_(call_.hub()) {
    std::thread([this] { Finish(call_.Finish(Run())); }).detach();
  }

  void OnReadDone(bool ok) override { Note(read_, ok); }
  void OnWriteDone(bool ok) override { Note(written_, ok); }
  void OnDone() override {
    {
      const absl::MutexLock lock(&backend_.mutex);
      --backend_.write_streams;
    }
    delete this;
  }

 private:
  enum class Event { kNone, kSettled, kStopping, kRead, kEndOfInput };

  absl::Status Run() {
    // Or callers with no token could take up all the streams.
    RETURN_IF_ERROR(call_.Authenticate());
    while (open_ || !in_flight_.empty()) {
      ReadIfRoom();
      switch (AwaitEvent()) {
        case Event::kSettled:
          AnswerOldest();
          break;
        case Event::kRead:
          SubmitNewest();
          break;
        case Event::kStopping:
          Close(absl::UnavailableError("the hub is stopping; send the unanswered batches again"));
          break;
        default:
          // gRPC reports a message that it cannot parse as the end of the stream.
          Close(incoming_->request->has_batch()
                    ? absl::InvalidArgumentError("a batch cannot be parsed; is all its text UTF-8?")
                    : absl::OkStatus());
      }
    }
    relayed_.reset();
    failure_.Update(ending_);
    if (!failure_.ok()) std::this_thread::sleep_until(answered_at_ + kTimeToReadAnswers);
    return failure_;
  }

  Event NextEvent() const {
    if (!in_flight_.empty() && in_flight_.front()->settled) return Event::kSettled;
    if (!open_) return Event::kNone;
    if (backend_.stopping) return Event::kStopping;
    if (!read_) return Event::kNone;
    return *read_ ? Event::kRead : Event::kEndOfInput;
  }

  Event AwaitEvent() {
    const auto has_event = [this] { return NextEvent() != Event::kNone; };
    const absl::MutexLock lock(&backend_.mutex, absl::Condition(&has_event));
    const Event event = NextEvent();
    if (event == Event::kRead) read_.reset();
    return event;
  }

  // Batches ahead keep the writer at work through a slow sync. While none is asked for, gRPC's flow
  // control holds the sender up.
  void ReadIfRoom() {
    if (!open_ || incoming_ != nullptr || in_flight_.size() == limits::kBatchesAhead) return;
    if (!in_flight_.empty()) {
      const absl::MutexLock lock(&backend_.mutex);
      if (backend_.unanswered_bytes >= limits::kWriteBytesAhead) return;
    }
    incoming_ = std::make_unique<Exchange>();
    StartRead(incoming_->request);
  }

  // The first batch decides on which node the stream runs.
  absl::Status AdmitNewest() {
    RETURN_IF_ERROR(call_.Admit(*incoming_->request));
    if (std::exchange(is_routed_, true)) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::unique_ptr<Relay> relay, call_.Route());
    if (relay != nullptr) relayed_.emplace(std::move(relay));
    return absl::OkStatus();
  }

  void SubmitNewest() {
    if (absl::Status refusal = AdmitNewest(); !refusal.ok()) {
      return Close(std::move(refusal));
    }
    Exchange& exchange = *in_flight_.emplace_back(std::move(incoming_));
    exchange.bytes = exchange.request->ByteSizeLong();
    {
      const absl::MutexLock lock(&backend_.mutex);
      backend_.unanswered_bytes += exchange.bytes;
    }
    ReadIfRoom();
    if (relayed_) {
      return relayed_->Submit(*exchange.request, *exchange.response,
                              [this, &exchange](const absl::Status& status) {
                                exchange.relayed = status;
                                Note(exchange.settled, true);
                              });
    }
    exchange.batch.emplace(*exchange.request, *exchange.response);
    intake_.Submit(*exchange.batch, [this, &exchange] { Note(exchange.settled, true); });
  }

  void AnswerOldest() {
    const std::unique_ptr<Exchange> exchange = std::move(in_flight_.front());
    in_flight_.pop_front();
    failure_.Update(relayed_ ? exchange->relayed : intake_.Conclude(*exchange->batch));
    if (failure_.ok()) {
      if (!relayed_) {
        backend_.metrics.CountOutcomes(exchange->request->batch(), exchange->response->batch());
      }
      StartWrite(exchange->response);
      const auto is_written = [this] { return written_.has_value(); };
      const absl::MutexLock lock(&backend_.mutex, absl::Condition(&is_written));
      if (!*std::exchange(written_, std::nullopt)) failure_ = absl::CancelledError();
      answered_at_ = failure_.ok() ? Ticks::now() : Ticks::time_point();
    }
    if (!failure_.ok()) open_ = false;
    const absl::MutexLock lock(&backend_.mutex);
    backend_.unanswered_bytes -= exchange->bytes;
  }

  void Close(absl::Status ending) {
    open_ = false;
    ending_ = std::move(ending);
  }

  template <class Flag>
  void Note(Flag& flag, bool value) {
    const absl::MutexLock lock(&backend_.mutex);
    flag = value;
  }

  Backend& backend_;
  Call call_;
  Intake intake_;
  bool is_routed_ = false;
  std::optional<RelayedIntake> relayed_;  // In place of intake_, if another node is the owner.
  std::unique_ptr<Exchange> incoming_;    // Outlives a read that the end of the call cuts short.
  std::deque<std::unique_ptr<Exchange>> in_flight_;
  bool open_ = true;
  absl::Status failure_;
  absl::Status ending_;
  Ticks::time_point answered_at_;  // Unset if no client is there to read.
  // Guarded by the backend's mutex.
  std::optional<bool> read_;
  std::optional<bool> written_;
};

class Refusal : public IncorporateReactor {
 public:
  explicit Refusal(const grpc::Status& status) { Finish(status); }
  void OnDone() override { delete this; }
};

}  // namespace

IncorporateReactor* StartIncorporateStream(Backend& backend, grpc::CallbackServerContext& context) {
  const absl::MutexLock lock(&backend.mutex);
  if (backend.write_streams == limits::kOpenWriteStreams) {
    return new Refusal({grpc::StatusCode::RESOURCE_EXHAUSTED,
                        absl::StrCat("the hub takes ", limits::kOpenWriteStreams,
                                     " streams of writes at once; try again later")});
  }
  ++backend.write_streams;
  return new Stream(backend, context);
}

}  // namespace ingot
