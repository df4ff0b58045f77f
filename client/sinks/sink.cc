#include "client/sinks/sink.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/sinks/protocol.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::sinks {
namespace {

constexpr int64_t kAttemptsOfOneRun = 8;  // A run from cron must end.
constexpr absl::Duration kLongestRetryAfter = absl::Hours(1);

// The waits between the attempts at one thing.
class Backoff {
 public:
  Backoff(const Config& config, const RunOptions& options)
      : config_(config), options_(options), next_(std::min(config.backoff, config.max_backoff)) {}

  // Fails if the attempts are used up, and with CANCELLED if the sink is to stop.
  absl::Status Wait(absl::string_view why, absl::Duration at_least = absl::ZeroDuration()) {
    const int64_t most =
        config_.max_attempts == 0 && options_.once ? kAttemptsOfOneRun : config_.max_attempts;
    if (++attempts_ == most) {
      return absl::UnavailableError(absl::StrCat("gave up at attempt ", most, ": ", why));
    }
    // Up to a quarter less, so that sinks that failed together do not come back together.
    std::random_device random;
    const absl::Duration wait = std::max(next_ * std::uniform_real_distribution(0.75, 1.0)(random),
                                         std::min(at_least, kLongestRetryAfter));
    next_ = std::min(next_ * 2, config_.max_backoff);
    options_.log(absl::StrCat("Trying again in ", absl::ToInt64Milliseconds(wait), " ms: ", why));
    return options_.pause(wait) ? absl::OkStatus() : absl::CancelledError();
  }

 private:
  const Config& config_;
  const RunOptions& options_;
  absl::Duration next_;
  int64_t attempts_ = 0;
};

class Sink {
 public:
  Sink(const client::Connection& hub, const Config& config, const RunOptions& options,
       Endpoint endpoint)
      : hub_(hub),
        config_(config),
        options_(options),
        endpoint_(std::move(endpoint)),
        protocol_(config.type == SinkType::kWebhook ? MakeWebhook(config)
                                                    : MakeCrudService(config)) {}

  // CANCELLED if it was told to stop.
  absl::Status Run() {
    RETURN_IF_ERROR(OpenChannel());
    auto fetch = ForChannel<v1::FetchEventsRequest>();
    fetch.set_page_size(static_cast<int>(config_.batch_size));
    if (!options_.once) fetch.mutable_wait()->set_seconds(1);  // Then it looks for a signal.
    while (options_.pause(absl::ZeroDuration())) {
      ASSIGN_OR_RETURN(const auto page, AskHub<v1::FetchEventsResponse>(fetch));
      if (page.events().empty()) {
        if (options_.once) return absl::OkStatus();
        continue;
      }
      done_ = ForChannel<v1::AcknowledgeEventsRequest>();
      const absl::Status delivered = DeliverPage(page);
      if (delivered.ok()) done_.set_sequence(page.sequence());
      if (done_.sequence() != 0) {
        RETURN_IF_ERROR(AskHub<v1::AcknowledgeEventsResponse>(done_).status());
      }
      RETURN_IF_ERROR(delivered);
    }
    return absl::CancelledError();
  }

  const Tally& tally() const { return tally_; }

 private:
  template <typename Request>
  Request ForChannel() const {
    Request request;
    request.set_domain(config_.domain);
    request.set_channel(config_.channel);
    return request;
  }

  // Outlasts a restart of the hub, which cancels the calls that it cannot finish, and a hub that
  // is busy.
  template <typename Response>
  absl::StatusOr<Response> AskHub(const google::protobuf::Message& request) const {
    for (Backoff backoff(config_, options_);;) {
      absl::StatusOr<Response> answer = hub_.Call<Response>(request);
      const absl::Status& status = answer.status();
      const bool is_away = absl::IsUnavailable(status) || absl::IsCancelled(status);
      if (!is_away && !absl::IsResourceExhausted(status)) return answer;
      RETURN_IF_ERROR(backoff.Wait(status.message()));
      if (is_away) hub_.Reconnect();
    }
  }

  absl::Status OpenChannel() {
    auto request = ForChannel<v1::CreateChannelRequest>();
    request.set_after(config_.after);
    request.mutable_settings()->set_full(config_.full);
    request.mutable_settings()->set_filter(config_.filter);
    request.mutable_settings()->set_source(config_.source);
    ASSIGN_OR_RETURN(const auto response, AskHub<v1::CreateChannelResponse>(request));
    options_.log(absl::StrCat("Sending channel ", config_.channel, " of ", config_.domain,
                              " after sequence ", response.channel().acknowledged()));
    return absl::OkStatus();
  }

  absl::Status DeliverPage(const v1::FetchEventsResponse& page) {
    const Events events(page.events().data(), page.events_size());
    for (const v1::Event* event : events) RETURN_IF_ERROR(protocol_->Admit(*event));
    // Whole records follow today's model, which can change without an event.
    v1::GetModelRequest request;
    request.set_domain(config_.domain);
    ASSIGN_OR_RETURN(const auto response, AskHub<v1::GetModelResponse>(request));
    model_ = response.model();
    if (protocol_->TakesBatches()) return Deliver(events);
    for (size_t i = 0; i < events.size(); ++i) RETURN_IF_ERROR(Deliver(events.subspan(i, 1)));
    return absl::OkStatus();
  }

  // A refused batch is halved until the events at fault stand alone.
  absl::Status Deliver(Events events) {
    if (!options_.pause(absl::ZeroDuration())) return absl::CancelledError();
    ASSIGN_OR_RETURN(const std::optional<std::string> refusal, SendUntilAnswered(events));
    if (refusal && events.size() > 1) {
      RETURN_IF_ERROR(Deliver(events.first(events.size() / 2)));
      return Deliver(events.subspan(events.size() / 2));
    }
    const v1::Event& last = *events.back();
    done_.set_sequence(last.sequence());
    if (!refusal) return absl::OkStatus();
    v1::DeadLetter& letter = *done_.add_dead_letters();
    letter.set_sequence(last.sequence());
    letter.set_reason(*refusal);
    ++tally_.dead_letters;
    options_.log(absl::StrCat("Event ", last.sequence(), " of record ", last.record(),
                              " is a dead letter: ", *refusal));
    return absl::OkStatus();
  }

  // Gives the reason if the events are refused for good.
  absl::StatusOr<std::optional<std::string>> SendUntilAnswered(Events events) {
    for (Backoff backoff(config_, options_);;) {
      const std::optional<Outgoing> request = protocol_->Encode(events, model_);
      if (!request) return std::nullopt;
      const absl::StatusOr<Reply> reply = endpoint_.Send(*request);
      if (absl::IsUnavailable(reply.status())) {
        RETURN_IF_ERROR(backoff.Wait(reply.status().message()));
        continue;
      }
      RETURN_IF_ERROR(reply.status());
      switch (protocol_->Judge(*request, *reply)) {
        case Verdict::kDelivered:
          tally_.delivered += std::ssize(events);
          return std::nullopt;
        case Verdict::kRefused:
          return endpoint_.Describe(*reply);
        case Verdict::kMisconfigured:
          return absl::FailedPreconditionError(
              "check the sink's url and headers; its events wait in the channel. The answer was " +
              endpoint_.Describe(*reply));
        case Verdict::kTryAgain:
          RETURN_IF_ERROR(backoff.Wait(endpoint_.Describe(*reply), reply->retry_after));
      }
    }
  }

  const client::Connection& hub_;
  const Config& config_;
  const RunOptions& options_;
  Endpoint endpoint_;
  const std::unique_ptr<Protocol> protocol_;
  v1::Model model_;
  v1::AcknowledgeEventsRequest done_;  // How far the current page has got.
  Tally tally_;
};

}  // namespace

absl::StatusOr<Tally> RunSink(const client::Connection& hub, const Config& config,
                              const RunOptions& options) {
  ASSIGN_OR_RETURN(Endpoint endpoint, Endpoint::Open(config));
  Sink sink(hub, config, options, std::move(endpoint));
  const absl::Status ended = sink.Run();
  if (!absl::IsCancelled(ended)) RETURN_IF_ERROR(ended);
  return sink.tally();
}

}  // namespace ingot::sinks
