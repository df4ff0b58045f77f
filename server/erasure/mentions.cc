#include "server/erasure/mentions.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/erasure/erased_names.h"
#include "server/hub/admission.h"
#include "server/hub/answers.h"
#include "server/hub/follow_up.h"
#include "server/hub/quarantine.h"
#include "server/hub/waiting.h"
#include "server/model/scalar.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

using SentValues = google::protobuf::Map<std::string, v1::Value>;

// Removes from one quarantined write the references that name erased entities.
class ReferenceRemover {
 public:
  ReferenceRemover(const std::string& home, const ErasedNames& names, QuarantineEntry& entry)
      : home_(home), names_(names), entry_(entry) {}

  // Returns whether there was one.
  bool Run(const Schema& schema) {
    SentValues& fields = *entry_.entity.mutable_fields();
    for (const Field* field : schema.references()) {
      const auto sent = fields.find(field->top().name());
      if (field->target != home_ || sent == fields.end()) continue;
      if (sent->second.has_collection()) {
        FromItems(*field, *sent->second.mutable_collection()->mutable_items());
      } else {
        From(*field,
             sent->second.has_group() ? *sent->second.mutable_group()->mutable_fields() : fields);
      }
    }
    return found_;
  }

 private:
  bool IsErased(const Field& field, const v1::Value& value) {
    const std::string id = ScalarText(value).value_or("");
    const EntityName target = TargetOf(field, entry_.entity.source(), id);
    if (!names_.Has(absl::StrCat(target.source, ":", id))) return false;
    if (entry_.problem.field == field.path || entry_.problem.field == field.top().path) {
      entry_.problem.value.clear();
    }
    return found_ = true;
  }

  bool From(const Field& field, SentValues& values) {
    const auto sent = values.find(field.name());
    return sent != values.end() && IsErased(field, sent->second) && values.erase(field.name()) > 0;
  }

  void FromItems(const Field& field, google::protobuf::RepeatedPtrField<v1::Item>& items) {
    for (auto item = items.begin(); item != items.end();) {
      const bool held = field.parent == nullptr ? IsErased(field, item->value())
                                                : From(field, *item->mutable_fields());
      item = held && field.KeyPosition() >= 0 ? items.erase(item) : item + 1;
    }
  }

  const std::string& home_;
  const ErasedNames& names_;
  QuarantineEntry& entry_;
  bool found_ = false;
};

absl::StatusOr<std::vector<EntityName>> ReleaseWaiting(Hub& hub, Transaction& txn,
                                                       const std::string& home,
                                                       const Footprint& footprint) {
  Admission admission(hub, txn);
  for (const ErasedName& name : footprint.names) {
    if (name.is_taken || txn.head().waiting == 0) continue;
    const size_t colon = name.text.find(':');
    RETURN_IF_ERROR(
        admission.Release({home, name.text.substr(0, colon), name.text.substr(colon + 1)}));
  }
  return admission.TakeArrivals();
}

// Under any version of its model, since old files and answers may be from before a change.
absl::StatusOr<std::vector<std::string>> TargetsEver(Transaction& txn) {
  std::vector<std::string> targets;
  const auto add = [&](absl::string_view key, absl::string_view) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const auto model,
                     txn.ledger().ModelAt(txn.base(), static_cast<int64_t>(NumberOf(key))));
    for (const Field* field : model->schema->references()) targets.push_back(field->target);
    SortUnique(targets);
    return true;
  };
  RETURN_IF_ERROR(txn.Scan(Table::kModel, 0, add));
  return targets;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> RelatedDomains(Hub& hub, const std::string& domain) {
  std::vector<std::string> related = {domain};
  for (Domain* each : hub.domains()) {
    RETURN_IF_ERROR(each->Read(Caller::Trusted(), [&](Transaction& txn) -> absl::Status {
      ASSIGN_OR_RETURN(const std::vector<std::string> targets, TargetsEver(txn));
      const std::string& name = txn.schema().domain();
      if (name == domain) related.insert(related.end(), targets.begin(), targets.end());
      if (absl::c_binary_search(targets, domain)) related.push_back(name);
      return absl::OkStatus();
    }));
  }
  SortUnique(related);
  return related;
}

absl::Status RemoveMentions(Hub& hub, const std::string& domain, const std::string& home,
                            const Footprint& footprint) {
  std::vector<EntityName> arrivals;
  RETURN_IF_ERROR(FollowUp(hub, domain, [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(arrivals, ReleaseWaiting(hub, txn, home, footprint));
    RETURN_IF_ERROR(txn.Commit());
    txn.head().owes_purge = true;
    txn.SaveHead();
    RETURN_IF_ERROR(RedactAnswers(txn));
    const ErasedNames names(txn, footprint);
    return ForEachEntry(txn, [&](QuarantineEntry& entry) {
      // It still waits only if the block has been lifted meanwhile.
      const std::optional<EntityName>& awaited = entry.awaited;
      const bool waits = awaited && awaited->domain == home &&
                         names.Has(absl::StrCat(awaited->source, ":", awaited->id));
      const bool referred = ReferenceRemover(home, names, entry).Run(txn.schema()) || waits;
      // Elsewhere, the same `source:id` means another entity.
      if (!referred && (awaited || domain != home)) return absl::OkStatus();
      if (!names.Redact(entry.problem.detail) && !referred) return absl::OkStatus();
      CloseEntry(txn, entry);
      if (waits) entry.awaited.reset();
      return FileEntry(txn, std::move(entry)).status();
    });
  }));
  return ReleaseAcrossDomains(hub, std::move(arrivals));
}

}  // namespace ingot
