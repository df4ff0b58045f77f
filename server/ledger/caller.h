// Who a piece of work is done for.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace ingot {

// Each may do all that the one before it may. The values are part of the stored format.
enum class Role : uint8_t { kNone, kReader, kSource, kSteward, kAdmin };

inline constexpr absl::string_view kEveryDomain = "*";

struct Grant {
  std::string domain;  // Or kEveryDomain.
  Role role = Role::kNone;
  std::string source;  // For kSource: the one that it writes as.
};

// The default may do nothing.
struct Caller {
  // The hub itself, or anyone who calls a hub that asks for no token.
  static const Caller& Trusted();

  // The grant that names the domain, or else the one for every domain, or else one of kNone.
  const Grant& In(absl::string_view domain) const;
  // The least role that it has in any domain, those yet to be made included.
  Role InEveryDomain() const;
  bool SeesSensitive(absl::string_view domain) const { return In(domain).role > Role::kReader; }

  // An error once nobody waits for the answer: the call is cancelled, or past its deadline.
  absl::Status CheckWaiting() const { return check_waiting ? check_waiting() : absl::OkStatus(); }

  std::string name;  // Its token's, or empty if it needed none.
  std::vector<Grant> grants;
  std::function<absl::Status()> check_waiting;  // Thread-safe, or unset.
};

}  // namespace ingot
