#include "client/sinks/protocol.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

namespace ingot::sinks {
namespace {

bool HoldsMasked(const v1::Value& value) {
  const auto in_member = [](const auto& member) { return member.second.masked(); };
  return value.masked() || absl::c_any_of(value.group().fields(), in_member) ||
         absl::c_any_of(value.collection().items(), [&](const v1::Item& item) {
           return item.value().masked() || absl::c_any_of(item.fields(), in_member);
         });
}

}  // namespace

std::set<std::string> MaskedFields(const v1::Event& event) {
  std::set<std::string> names;
  for (const auto* values : {&event.fields(), &event.full().fields()}) {
    for (const auto& [name, value] : *values) {
      if (HoldsMasked(value)) names.insert(name);
    }
  }
  return names;
}

absl::Status MaskedRefusal(absl::string_view field, absl::string_view way_out) {
  return absl::FailedPreconditionError(absl::StrCat(
      field, " is sensitive, and masked for this token; use a source's or a steward's, or ",
      way_out, ". The events wait in the channel"));
}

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
