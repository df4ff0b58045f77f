// What each type of sink sends for an event, and what it makes of the answer.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/types/span.h"
#include "client/sinks/config.h"
#include "client/sinks/endpoint.h"
#include "ingot/v1/feed_service.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::sinks {

using Events = absl::Span<const v1::Event* const>;

enum class Verdict {
  kDelivered,
  kTryAgain,
  kRefused,        // For good, because of what was sent.
  kMisconfigured,  // Any event would fare the same, so none may be given up on.
};

class Protocol {
 public:
  virtual ~Protocol() = default;

  // Whether a request may carry several events.
  virtual bool TakesBatches() const = 0;

  // FailedPrecondition if it would send a masked value, which would overwrite a good one.
  virtual absl::Status Admit(const v1::Event& event) const = 0;

  // Called for each attempt. Nothing if the other system need not hear of these events.
  virtual std::optional<Outgoing> Encode(Events events, const v1::Model& model) const = 0;

  // By default, what the status means anywhere in HTTP.
  virtual Verdict Judge(const Outgoing& request, const Reply& reply) const;
};

// The fields that are masked, in whole or in part, in an event or its whole record.
std::set<std::string> MaskedFields(const v1::Event& event);

// The refusal of such a field. `way_out` is the setting that would leave it out.
absl::Status MaskedRefusal(absl::string_view field, absl::string_view way_out);

// `config` must outlive them.
std::unique_ptr<Protocol> MakeWebhook(const Config& config);
std::unique_ptr<Protocol> MakeCrudService(const Config& config);

}  // namespace ingot::sinks
