#include "server/hub/filters.h"

#include <string>

#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/references.h"

namespace ingot {

absl::StatusOr<Filter> CompileFilter(Hub& hub, Transaction& txn, const Schema& schema,
                                     absl::string_view text) {
  const auto resolve = [&](const std::string& domain,
                           const std::string& ref) -> absl::StatusOr<Referent> {
    Referent referent;
    RETURN_IF_ERROR(InDomain(hub, txn, domain, [&](Transaction& there) {
      const absl::StatusOr<Record*> record = FindRecord(there, ref);
      if (!record.ok())
        return absl::IsNotFound(record.status()) ? absl::OkStatus() : record.status();
      referent = {.record = (*record)->number};
      for (const Entity& entity : (*record)->entities) referent.entities.push_back(entity.number);
      return absl::OkStatus();
    }));
    return referent;
  };
  return Filter::Compile(schema, text, resolve);
}

}  // namespace ingot
