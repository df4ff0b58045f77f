#include "server/monitor/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <array>
#include <atomic>
#include <vector>

#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/timestamp.h"
#include "server/feed/channels.h"

namespace ingot {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;
using prometheus::Labels;
using prometheus::Registry;

void SetGauge(Registry& registry, const std::string& name, const std::string& help,
              const Labels& labels, auto value) {
  auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  family.Add(labels).Set(static_cast<double>(value));
}

absl::Status GaugeChannels(Hub& hub, const std::string& domain, Registry& now) {
  v1::ListChannelsRequest request;
  request.set_domain(domain);
  v1::ListChannelsResponse listed;
  RETURN_IF_ERROR(ListChannels(hub, request, listed));
  for (const v1::Channel& channel : listed.channels()) {
    const Labels labels = {{"domain", domain}, {"channel", channel.name()}};
    const absl::Duration age = channel.has_lag_start_time()
                                   ? absl::Now() - FromTimestamp(channel.lag_start_time())
                                   : absl::ZeroDuration();
    SetGauge(now, "ingot_channel_lag_events", "Changes after a channel's cursor", labels,
             channel.lag());
    SetGauge(now, "ingot_channel_lag_seconds", "The age of the oldest of them", labels,
             absl::ToDoubleSeconds(age));
    SetGauge(now, "ingot_channel_dead_letters", "Events that a consumer gave up on", labels,
             channel.dead_letters());
  }
  return absl::OkStatus();
}

void GaugeDomain(Domain& domain, const View& view, Registry& now) {
  const Labels labels = {{"domain", view.model->schema->domain()}};
  SetGauge(now, "ingot_records", "Active records", labels, view.head.active_records);
  SetGauge(now, "ingot_entities", "Linked entities", labels, view.head.linked_entities);
  SetGauge(now, "ingot_quarantined", "Open quarantine entries", labels, view.head.quarantined);
  SetGauge(now, "ingot_reviews", "Open reviews", labels, view.head.reviews);
  SetGauge(now, "ingot_sequence", "The last commit's sequence", labels, view.snapshot->sequence());
  SetGauge(now, "ingot_queued_writes", "Calls and batches that wait for the writer", labels,
           domain.queued());
  SetGauge(now, "ingot_writable", "0 once a commit has failed", labels,
           domain.ledger().failure().ok());
}

}  // namespace

struct Metrics::Counts {
  // Looking a series up by its labels would cost a small call a few percent.
  struct OfMethod {
    std::atomic<Counter*> succeeded = nullptr;
    std::atomic<Histogram*> seconds = nullptr;
  };

  Registry registry;
  Family<Counter>& calls = prometheus::BuildCounter()
                               .Name("ingot_calls_total")
                               .Help("Finished calls, by RPC and status")
                               .Register(registry);
  Family<Histogram>& seconds = prometheus::BuildHistogram()
                                   .Name("ingot_call_seconds")
                                   .Help("How long calls took; a stream counts whole")
                                   .Register(registry);
  Family<Counter>& outcomes = prometheus::BuildCounter()
                                  .Name("ingot_outcomes_total")
                                  .Help("Entities written, by outcome")
                                  .Register(registry);
  std::vector<OfMethod> by_policy = std::vector<OfMethod>(Policies().size());
};

Metrics::Metrics() : counts_(std::make_unique<Counts>()) {}

Metrics::~Metrics() = default;

void Metrics::CountCall(const Policy& policy, absl::StatusCode code,
                        std::chrono::duration<double> took) {
  const auto counter_of = [&](absl::StatusCode status) -> Counter& {
    return counts_->calls.Add(
        {{"method", std::string(policy.method)}, {"code", absl::StatusCodeToString(status)}});
  };
  Counts::OfMethod& method = counts_->by_policy[&policy - Policies().data()];
  if (method.seconds == nullptr) {
    method.succeeded = &counter_of(absl::StatusCode::kOk);
    method.seconds = &counts_->seconds.Add(
        {{"method", std::string(policy.method)}},
        Histogram::BucketBoundaries{1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 60});
  }
  (code == absl::StatusCode::kOk ? *method.succeeded : counter_of(code)).Increment();
  method.seconds.load()->Observe(took.count());
}

void Metrics::CountOutcomes(const v1::IncorporateRequest& batch,
                            const v1::IncorporateResponse& answer) {
  if (batch.dry_run()) return;
  std::array<int, v1::Outcome_ARRAYSIZE> tally = {};
  for (const v1::EntityResult& result : answer.results()) ++tally.at(result.outcome());
  for (int outcome = 0; outcome < v1::Outcome_ARRAYSIZE; ++outcome) {
    if (tally.at(outcome) == 0) continue;
    const std::string name(absl::StripPrefix(v1::Outcome_Name(outcome), "OUTCOME_"));
    counts_->outcomes.Add({{"domain", batch.domain()}, {"outcome", name}})
        .Increment(tally.at(outcome));
  }
}

absl::StatusOr<std::string> Metrics::Text(Hub& hub) const {
  Registry now;
  for (Domain* domain : hub.domains()) {
    const std::shared_ptr<const View> view = domain->ledger().view();
    GaugeDomain(*domain, *view, now);
    RETURN_IF_ERROR(GaugeChannels(hub, view->model->schema->domain(), now));
  }
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(counts_->registry.Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace ingot
