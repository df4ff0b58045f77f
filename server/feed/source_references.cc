#include "server/feed/source_references.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/references.h"

namespace ingot {
namespace {

using NamedValues = google::protobuf::Map<std::string, v1::Value>;

// Adds the values of a single-valued field or member, in any item of a collection.
void GatherValues(const Field& field, NamedValues& values, std::vector<v1::Value*>& found) {
  const auto top = values.find(field.top().name());
  if (top == values.end()) return;
  const auto gather_member = [&](NamedValues& members) {
    const auto member = members.find(field.name());
    if (member != members.end()) found.push_back(&member->second);
  };
  v1::Value& value = top->second;
  if (value.has_group()) {
    gather_member(*value.mutable_group()->mutable_fields());
  } else if (!value.has_collection()) {
    found.push_back(&value);
  } else {
    for (v1::Item& item : *value.mutable_collection()->mutable_items()) {
      item.has_value() ? found.push_back(item.mutable_value())
                       : gather_member(*item.mutable_fields());
    }
  }
}

// Empty if `source` has no entity in the record.
absl::StatusOr<std::string> OwnIdOf(Transaction& there, const std::string& source,
                                    const std::string& record_id) {
  const absl::StatusOr<Record*> record = FindRecord(there, record_id);
  if (absl::IsNotFound(record.status())) return "";
  RETURN_IF_ERROR(record.status());
  const Entity* entity = (*record)->FindLinkOf(source);
  return entity == nullptr ? "" : entity->id;
}

// Whether the caller may learn the ids that `owner` has in a domain.
bool MayLearnIds(const Transaction& txn, const std::string& domain, const std::string& owner) {
  const Grant& grant = txn.caller().In(txn.schema().domain());
  return AllowLookUpIn(txn, domain).ok() || (grant.role == Role::kSource && grant.source == owner);
}

}  // namespace

absl::Status UseSourcesOwnIds(Hub& hub, Transaction& txn, const std::string& source,
                              v1::Event& event) {
  for (const Field* field : txn.schema().references()) {
    std::vector<v1::Value*> values;
    GatherValues(*field, *event.mutable_fields(), values);
    if (event.has_full()) GatherValues(*field, *event.mutable_full()->mutable_fields(), values);
    std::erase_if(values, [](const v1::Value* value) { return !value->has_text(); });
    if (values.empty()) continue;
    const std::string owner = TargetOf(*field, source, "").source;
    const bool may_learn = MayLearnIds(txn, field->target, owner);
    RETURN_IF_ERROR(InDomain(hub, txn, field->target, [&](Transaction& there) -> absl::Status {
      for (v1::Value* value : values) {
        ASSIGN_OR_RETURN(const std::string id, OwnIdOf(there, owner, value->text()));
        if (may_learn && !id.empty()) {
          value->set_text(id);
        } else if (!absl::c_linear_search(event.unknown_targets(), value->text())) {
          event.add_unknown_targets(value->text());
        }
      }
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

}  // namespace ingot
