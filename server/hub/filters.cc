#include "server/hub/filters.h"

#include <string>
#include <utility>

#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/mask.h"
#include "server/hub/references.h"

namespace ingot {

absl::StatusOr<Filter> CompileFilter(Hub& hub, Transaction& txn, const Schema& schema,
                                     absl::string_view text) {
  const auto resolve = [&](const std::string& domain,
                           const std::string& ref) -> absl::StatusOr<Referent> {
    RETURN_IF_ERROR(AllowLookUpIn(txn, domain));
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
  ASSIGN_OR_RETURN(Filter filter, Filter::Compile(schema, text, resolve));
  ASSIGN_OR_RETURN(const Mask mask, Mask::For(txn, schema));
  RETURN_IF_ERROR(mask.Allow(filter.root()));
  return filter;
}

absl::StatusOr<std::vector<CompiledTag>> CompileTags(Hub& hub, Transaction& txn,
                                                     const Schema& schema) {
  std::vector<CompiledTag> tags;
  for (const v1::Tag& tag : schema.model().tags()) {
    absl::StatusOr<Filter> filter = CompileFilter(hub, txn, schema, tag.filter());
    if (absl::IsPermissionDenied(filter.status())) continue;
    RETURN_IF_ERROR(filter.status());
    tags.push_back({tag.name(), *std::move(filter)});
  }
  return tags;
}

}  // namespace ingot
