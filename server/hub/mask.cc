#include "server/hub/mask.h"

#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/masked.h"
#include "base/status_macros.h"
#include "server/filter/parser.h"

namespace ingot {
namespace {

bool IsSensitive(const Field& field) {
  return field.spec->sensitive() || field.top().spec->sensitive();
}

// Numbers are never reused, so the versions that have a field follow one another. `had` is one of
// them, and today's is not.
absl::StatusOr<bool> WasSensitiveWhenDropped(const Transaction& txn, const Field& field,
                                             int64_t had) {
  bool sensitive = IsSensitive(field);
  for (int64_t lacks = txn.base().head.model_version; had + 1 < lacks;) {
    const int64_t middle = had + (lacks - had) / 2;
    ASSIGN_OR_RETURN(const auto model, txn.ledger().ModelAt(txn.base(), middle));
    const Field* then = model->schema->Find(field.number);
    (then == nullptr ? lacks : had) = middle;
    if (then != nullptr) sensitive = IsSensitive(*then);
  }
  return sensitive;
}

}  // namespace

absl::StatusOr<Mask> Mask::For(const Transaction& txn, const Schema& schema) {
  Mask mask;
  if (txn.caller().SeesSensitive(schema.domain())) return mask;
  for (const Field& field : schema.all()) {
    const Field* today = txn.schema().Find(field.number);
    ASSIGN_OR_RETURN(const bool sensitive,
                     today != nullptr
                         ? IsSensitive(*today)
                         : WasSensitiveWhenDropped(txn, field, schema.model().version()));
    if (sensitive || mask.Hides(field.top())) mask.hidden_.insert(field.number);
  }
  return mask;
}

Mask Mask::ForToday(const Caller& caller, const Schema& today) {
  Mask mask;
  if (caller.SeesSensitive(today.domain())) return mask;
  for (const Field& field : today.all()) {
    if (IsSensitive(field)) mask.hidden_.insert(field.number);
  }
  return mask;
}

bool Mask::HidesPartOf(const Field& field) const {
  return Hides(field) ||
         absl::c_any_of(field.members, [&](const Field* member) { return Hides(*member); });
}

absl::Status Mask::Allow(absl::string_view use, const Field& field) const {
  if (!Hides(field)) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(field.path, " is sensitive, so a reader cannot ",
                                                  use, " it; that takes a source or a steward"));
}

absl::Status Mask::Allow(const Condition& condition) const {
  if (const Field* field = condition.subject.field) RETURN_IF_ERROR(Allow("filter on", *field));
  for (const Condition& part : condition.parts) RETURN_IF_ERROR(Allow(part));
  return absl::OkStatus();
}

v1::Model Mask::Show(const Schema& schema) const {
  v1::Model model = schema.model();
  if (empty()) return model;
  const auto cover = [&](v1::Field& field) {
    if (!hidden_.contains(field.number()) || field.ignore().empty()) return;
    field.clear_ignore();
    field.add_ignore(kMaskedText);
  };
  for (v1::Field& field : *model.mutable_fields()) {
    cover(field);
    absl::c_for_each(*field.mutable_members(), cover);
  }
  const RefResolver nothing = [](const std::string&, const std::string&) { return Referent(); };
  for (v1::Tag& tag : *model.mutable_tags()) {
    const absl::StatusOr<Condition> condition = ParseTag(schema, tag, nothing);
    if (!condition.ok() || !Allow(*condition).ok()) tag.set_filter(kMaskedText);
  }
  return model;
}

}  // namespace ingot
