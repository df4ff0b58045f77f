#include "client/sinks/protocol.h"

namespace ingot::sinks {

Verdict Protocol::Judge(const Outgoing& /*request*/, const Reply& reply) const {
  if (reply.status >= 200 && reply.status < 300) return Verdict::kDelivered;
  switch (reply.status) {
    case 408:
    case 425:
    case 429:
      return Verdict::kTryAgain;
    case 401:
    case 403:
    case 404:
    case 405:
    case 407:
    case 410:
    case 415:
      return Verdict::kMisconfigured;
    default:
      if (reply.status >= 500) return Verdict::kTryAgain;
      return reply.status >= 400 ? Verdict::kRefused : Verdict::kMisconfigured;
  }
}

}  // namespace ingot::sinks
