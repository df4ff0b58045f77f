#include "server/hub/references.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/blocks.h"
#include "server/hub/mask.h"
#include "server/record/item_key.h"
#include "server/record/read_field.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

class Resolver {
 public:
  Resolver(const Schema& schema, TargetFinder find) : schema_(schema), find_(find) {}

  absl::StatusOr<MaybeProblem> Run(Write& write) && {
    RETURN_IF_ERROR(Resolve(write.values));
    for (CollectionWrite& collection : write.collections) {
      const Field& field = schema_[collection.field];
      for (ItemWrite& item : collection.items) {
        RETURN_IF_ERROR(ResolveKey(field, item));
        RETURN_IF_ERROR(Resolve(item.members));
      }
      // Two refs in an edit can lead to one entity.
      if (!problem_) problem_ = CollapseRepeats(field, collection.items);
    }
    return std::move(problem_);
  }

 private:
  absl::Status Resolve(const Field& field, std::string& value) {
    if (problem_ || !field.is_reference() || value.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const EntityNumber target, find_(field, value));
    if (target == 0) {
      problem_ = MakeProblem(v1::CAUSE_REFERENCE_UNKNOWN, field.path, value,
                             absl::StrCat("is not in ", field.target,
                                          " yet; send that entity, and "
                                          "this one goes in by itself"));
    }
    value = absl::StrCat(target);
    return absl::OkStatus();
  }

  absl::Status Resolve(std::vector<Assignment>& values) {
    for (Assignment& each : values) RETURN_IF_ERROR(Resolve(schema_[each.field], each.value));
    return absl::OkStatus();
  }

  absl::Status ResolveKey(const Field& collection, ItemWrite& item) {
    if (absl::c_none_of(collection.key, std::mem_fn(&Field::is_reference))) return absl::OkStatus();
    std::vector<std::string> parts;
    for (const absl::string_view part : SplitKey(item.key)) {
      const Field& field = *collection.key[parts.size()];
      RETURN_IF_ERROR(Resolve(field, parts.emplace_back(part)));
    }
    item.key = JoinKey(parts);
    return absl::OkStatus();
  }

  const Schema& schema_;
  const TargetFinder find_;
  MaybeProblem problem_;
};

}  // namespace

EntityName TargetOf(const Field& field, const std::string& source, const std::string& id) {
  return {field.target, field.spec->via().empty() ? source : field.spec->via(), id};
}

EntityNumber TargetNumber(absl::string_view value) {
  EntityNumber number = 0;
  return absl::SimpleAtoi(value, &number) ? number : 0;
}

absl::Status InDomain(Hub& hub, Transaction& txn, const std::string& domain,
                      absl::FunctionRef<absl::Status(Transaction&)> work) {
  return domain == txn.schema().domain() ? work(txn) : hub.Read(domain, work);
}

absl::Status AllowLookUpIn(const Transaction& txn, const std::string& domain) {
  if (domain == txn.schema().domain() || txn.caller().In(domain).role != Role::kNone) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      absl::StrCat("to look up a record of ", domain, " takes a role in that domain"));
}

absl::StatusOr<EntityNumber> FindTarget(Hub& hub, Transaction& txn, const EntityName& name) {
  EntityNumber number = 0;
  RETURN_IF_ERROR(InDomain(hub, txn, name.domain, [&](Transaction& there) -> absl::Status {
    ASSIGN_OR_RETURN(const Placed placed, there.FindEntity(name.source, name.id));
    if (placed.record && placed.record->golden.state != State::kUnborn)
      number = placed.entity->number;
    if (number != 0 || there.head().blocked == 0) return absl::OkStatus();
    // Or else each reload would keep the erased id in quarantine.
    ASSIGN_OR_RETURN(const auto block, FindBlock(there, absl::StrCat(name.source, ":", name.id)));
    if (block) number = block->entity;
    return absl::OkStatus();
  }));
  return number;
}

absl::StatusOr<MaybeProblem> ResolveReferences(const Schema& schema, Write& write,
                                               TargetFinder find) {
  return Resolver(schema, find).Run(write);
}

absl::StatusOr<std::vector<RecordNumber>> ReferrersIn(Transaction& txn, const std::string& domain,
                                                      const Record& target) {
  RETURN_IF_ERROR(txn.LoadIndex());
  std::vector<RecordNumber> referrers;
  for (const Entity& entity : target.entities) {
    txn.index().Visit(ReferrerKey(txn.hasher(), domain, absl::StrCat(entity.number)),
                      [&](RecordNumber record, absl::string_view) {
                        if (record < txn.head().next_record) referrers.push_back(record);
                      });
  }
  SortUnique(referrers);
  return referrers;
}

std::vector<const Field*> FieldsReferringTo(const Schema& schema, const Record& referrer,
                                            const std::string& domain, const Record& target) {
  const auto leads_there = [&](absl::string_view value) {
    return target.Find(TargetNumber(value)) != nullptr;
  };
  std::vector<const Field*> fields;
  for (const Field* field : schema.references()) {
    if (referrer.active() && field->target == domain &&
        absl::c_any_of(referrer.golden.ValuesOf(*field), leads_there)) {
      fields.push_back(field);
    }
  }
  return fields;
}

std::vector<std::string> DomainsReferringTo(const Hub& hub, const std::string& domain) {
  std::vector<std::string> names;
  for (Domain* each : hub.domains()) {
    const std::shared_ptr<const View> view = each->ledger().view();
    const Schema& schema = *view->model->schema;
    if (absl::c_any_of(schema.references(), [&](const Field* f) { return f->target == domain; })) {
      names.push_back(schema.domain());
    }
  }
  return names;
}

absl::StatusOr<std::optional<std::string>> FindReferrer(Hub& hub, Transaction& txn,
                                                        const Record& target,
                                                        const Caller& audience) {
  const std::string& domain = txn.schema().domain();
  std::optional<std::string> described;
  const auto look = [&](Transaction& there) -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<RecordNumber> numbers, ReferrersIn(there, domain, target));
    for (size_t i = 0; i < numbers.size() && !described; ++i) {
      ASSIGN_OR_RETURN(const Record* referrer, there.Load(numbers[i]));
      const auto fields = FieldsReferringTo(there.schema(), *referrer, domain, target);
      if (referrer == &target || fields.empty()) continue;
      const Schema& schema = there.schema();
      if (schema.domain() != domain && audience.In(schema.domain()).role == Role::kNone) {
        described = "a record of another domain";
      } else if (Mask::ForToday(audience, schema).Hides(*fields.front())) {
        described = "another record";
      } else {
        described = absl::StrCat(fields.front()->path, " of ", schema.domain(), " ",
                                 referrer->golden.links.front());
      }
    }
    return absl::OkStatus();
  };
  for (const std::string& name : DomainsReferringTo(hub, domain)) {
    RETURN_IF_ERROR(InDomain(hub, txn, name, look));
  }
  return described;
}

}  // namespace ingot
