// Who may make which call. One table decides, and an RPC that it lacks is refused to all.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "google/protobuf/message.h"
#include "server/ledger/caller.h"

namespace ingot {

// Where the caller needs the role.
enum class Scope {
  kDomain,      // In the request's domain.
  kSomeDomain,  // In any one. The handler leaves out the others.
  kWholeHub,    // In every domain.
  kAnyone,      // Nowhere: the call needs no token.
  kEmbedded,    // The call is only for a hub that runs inside a command, and serves no one else.
};

// Calls that hold a thread or memory for long are counted, each kind against its own limit.
enum class Cost { kBrief, kReadStream, kLearnStream };

// Where a call about one domain runs, in a cluster. The owner alone writes, and alone keeps the
// learned matcher up to date.
enum class Runs { kOnAnyNode, kOnOwner };

struct Policy {
  absl::string_view service;
  absl::string_view method;
  Role role = Role::kAdmin;
  Scope scope = Scope::kDomain;
  Cost cost = Cost::kBrief;
  Runs runs = role > Role::kReader ? Runs::kOnOwner : Runs::kOnAnyNode;
};

absl::Span<const Policy> Policies();

// The row of the RPC that takes this request, or null.
const Policy* PolicyFor(const google::protobuf::Descriptor& request);

// The domain that a request is about. Empty if it names none.
std::string DomainOf(const google::protobuf::Message& request);

// PermissionDenied unless `caller` may make the request. Puts the token's name in place of any
// actor that the request claims, and gives a source's write its source if it has none.
absl::Status Authorise(const Policy& policy, const Caller& caller,
                       google::protobuf::Message& request);

}  // namespace ingot
