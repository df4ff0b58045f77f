#include "server/ledger/caller.h"

#include <algorithm>

namespace ingot {

const Caller& Caller::Trusted() {
  static const auto* const trusted =
      new Caller{.grants = {{std::string(kEveryDomain), Role::kAdmin}}};
  return *trusted;
}

const Grant& Caller::In(absl::string_view domain) const {
  static const auto* const none = new Grant();
  const Grant* found = none;
  for (const Grant& grant : grants) {
    if (grant.domain == domain) return grant;
    if (grant.domain == kEveryDomain) found = &grant;
  }
  return *found;
}

Role Caller::InEveryDomain() const {
  Role least = In(kEveryDomain).role;
  for (const Grant& grant : grants) least = std::min(least, grant.role);
  return least;
}

}  // namespace ingot
