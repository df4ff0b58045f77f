// What a caller may not see of a domain: its sensitive fields, unless the caller's role shows them.
#pragma once

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/filter/condition.h"
#include "server/ledger/transaction.h"

namespace ingot {

// For the fields of one version of the model. Today's model decides, by field number; for a field
// that has been dropped, the last model that had it does.
class Mask {
 public:
  // Hides nothing.
  Mask() = default;

  // For `txn`'s caller. `schema` is a model of its domain.
  static absl::StatusOr<Mask> For(const Transaction& txn, const Schema& schema);
  static Mask ForToday(const Caller& caller, const Schema& today);

  bool empty() const { return hidden_.empty(); }
  // A member is hidden with its group or collection.
  bool Hides(const Field& field) const { return !empty() && hidden_.contains(field.number); }
  // Whether it hides the field or one of its members.
  bool HidesPartOf(const Field& field) const;

  // PermissionDenied if it hides the field, or one that the condition reads. `use` is a verb, such
  // as "sort by".
  absl::Status Allow(absl::string_view use, const Field& field) const;
  absl::Status Allow(const Condition& condition) const;

  // The model, with kMaskedText for the `ignore` of a hidden field and the tags that read one.
  v1::Model Show(const Schema& schema) const;

 private:
  absl::flat_hash_set<FieldNumber> hidden_;
};

}  // namespace ingot
