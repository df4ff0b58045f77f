#include "server/steward/quarantine_mask.h"

#include <string>

#include "absl/algorithm/container.h"
#include "base/masked.h"
#include "base/status_macros.h"
#include "server/hub/mask.h"

namespace ingot {
namespace {

using SentValues = google::protobuf::Map<std::string, v1::Value>;

void MaskValue(const Mask& mask, const Field* field, v1::Value& value);

void MaskMembers(const Mask& mask, const Field& field, SentValues& members) {
  for (auto& [name, value] : members) {
    const auto member = field.members_by_name.find(name);
    MaskValue(mask, member == field.members_by_name.end() ? nullptr : member->second, value);
  }
}

// `field` is null if the model has none for the value.
void MaskValue(const Mask& mask, const Field* field, v1::Value& value) {
  if (value.has_null()) return;
  if (field == nullptr || mask.Hides(*field)) return value.set_masked(true);
  if (value.has_group() && field->is_group()) {
    return MaskMembers(mask, *field, *value.mutable_group()->mutable_fields());
  }
  const auto mask_if_misshapen = [&](v1::Value& plain) {
    if (plain.has_group() || plain.has_collection() || !field->members.empty()) {
      plain.set_masked(true);
    }
  };
  if (!value.has_collection() || !field->is_collection()) return mask_if_misshapen(value);
  for (v1::Item& item : *value.mutable_collection()->mutable_items()) {
    if (item.has_value()) mask_if_misshapen(*item.mutable_value());
    MaskMembers(mask, *field, *item.mutable_fields());
  }
}

// `then` is the model under which it was found.
bool MayQuoteHidden(const Mask& mask, const Schema& then, const Problem& problem) {
  if (problem.field == "id" || problem.field == "_record") return false;
  const Field* field = then.FindPath(problem.field);
  return field == nullptr || mask.HidesPartOf(*field);
}

}  // namespace

absl::Status MaskEntry(const Transaction& txn, QuarantineEntry& entry) {
  const Schema& today = txn.schema();
  if (txn.caller().SeesSensitive(today.domain())) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto model, txn.ledger().ModelAt(txn.base(), entry.model_version));
  const Schema& then = *model->schema;
  ASSIGN_OR_RETURN(const Mask former, Mask::For(txn, then));
  // The entity has today's names, and another field may have taken that of a dropped one.
  const bool names_mislead = absl::c_any_of(then.all(), [&](const Field& field) {
    return former.Hides(field) && today.Find(field.number) == nullptr;
  });
  const Mask mask = Mask::ForToday(txn.caller(), today);
  for (auto& [name, value] : *entry.entity.mutable_fields()) {
    MaskValue(mask, names_mislead ? nullptr : today.Find(name), value);
  }
  Problem& problem = entry.problem;
  if (!problem.value.empty() && MayQuoteHidden(former, then, problem)) problem.value = kMaskedText;
  if (entry.entity.has_unreadable()) {
    problem.detail = "the row could not be read; a steward can see it, and why";
    entry.entity.mutable_unreadable()->set_text(kMaskedText);
    entry.entity.mutable_unreadable()->set_reason(problem.detail);
  }
  return absl::OkStatus();
}

}  // namespace ingot
