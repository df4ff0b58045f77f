// References between records. One is stored as the number of its target's entity, and so stays
// right through merges and unlinks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"
#include "server/record/write.h"

namespace ingot {

// An entity of some domain, by name.
struct EntityName {
  std::string domain;
  std::string source;
  std::string id;

  bool operator==(const EntityName&) const = default;
};

template <class Io>
void Code(Io& io, EntityName& name) {
  io(name.domain, name.source, name.id);
}

// The entity that `source` means by `id` in a reference field.
EntityName TargetOf(const Field& field, const std::string& source, const std::string& id);

// The entity that a stored reference leads to.
EntityNumber TargetNumber(absl::string_view value);

// Runs `work` on a domain: through `txn` if it is that one's, and else on a view of it.
absl::Status InDomain(Hub& hub, Transaction& txn, const std::string& domain,
                      absl::FunctionRef<absl::Status(Transaction&)> work);

// PermissionDenied if the caller has no role in `domain`, into which `txn`'s refers.
absl::Status AllowLookUpIn(const Transaction& txn, const std::string& domain);

// The number of an entity that has a record or had one, or 0.
absl::StatusOr<EntityNumber> FindTarget(Hub& hub, Transaction& txn, const EntityName& name);

// Gives the entity that a reference's value stands for, or 0 if there is none.
using TargetFinder =
    absl::FunctionRef<absl::StatusOr<EntityNumber>(const Field&, const std::string& value)>;

// Puts entity numbers in place of the references in `write`. Stops at the first with no target,
// as a REFERENCE_UNKNOWN.
absl::StatusOr<MaybeProblem> ResolveReferences(const Schema& schema, Write& write,
                                               TargetFinder find);

// The active records of `txn`'s domain that may refer to `target` of `domain`, in rising order.
absl::StatusOr<std::vector<RecordNumber>> ReferrersIn(Transaction& txn, const std::string& domain,
                                                      const Record& target);

// The fields in which `referrer`, an active record, does so.
std::vector<const Field*> FieldsReferringTo(const Schema& schema, const Record& referrer,
                                            const std::string& domain, const Record& target);

// The domains, by name, whose models have a reference into `domain`.
std::vector<std::string> DomainsReferringTo(const Hub& hub, const std::string& domain);

// Describes another active record that refers to `target`, if there is one. One of another domain
// is named only if `audience` has a role there, and one that refers by a sensitive field likewise
// only if it may see that.
absl::StatusOr<std::optional<std::string>> FindReferrer(Hub& hub, Transaction& txn,
                                                        const Record& target,
                                                        const Caller& audience);

}  // namespace ingot
