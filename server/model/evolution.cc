#include "server/model/evolution.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace ingot {
namespace {

using Fields = google::protobuf::RepeatedPtrField<v1::Field>;

absl::Status BadRename(const v1::Field& field, absl::string_view why) {
  return absl::InvalidArgumentError(Shorten(
      absl::StrCat("field ", field.name(), " is renamed from ", field.renamed_from(), ", ", why),
      limits::kKiB));
}

using ByName = absl::flat_hash_map<absl::string_view, const v1::Field*>;

// The current field that each wanted one is renamed from, or null. Takes those out of `unclaimed`.
absl::StatusOr<std::vector<const v1::Field*>> ClaimRenamed(const Fields& wanted,
                                                           ByName& unclaimed) {
  const ByName current = unclaimed;
  std::vector<const v1::Field*> former(wanted.size());
  // A `renamed_from` whose field already has its new name is left over from an earlier apply,
  // unless another rename frees that name.
  for (bool freed = !current.empty(); std::exchange(freed, false);) {
    for (int i = 0; i < wanted.size(); ++i) {
      const v1::Field& field = wanted[i];
      if (former[i] || field.renamed_from().empty() || unclaimed.contains(field.name())) continue;
      if (!current.contains(field.renamed_from())) return BadRename(field, "which the model lacks");
      const auto claimed = unclaimed.extract(field.renamed_from());
      if (claimed.empty()) return BadRename(field, "as another field is too");
      former[i] = claimed.mapped();
      freed = true;
    }
  }
  return former;
}

// Applying such a file twice would swap the names back.
absl::Status RefuseSwaps(const Fields& wanted) {
  absl::flat_hash_map<absl::string_view, absl::string_view> old_names;
  for (const v1::Field& field : wanted) {
    if (field.renamed_from() == field.name()) continue;
    old_names[field.name()] = field.renamed_from();
    const auto other = old_names.find(field.renamed_from());
    if (other != old_names.end() && other->second == field.name()) {
      return BadRename(field, "which swaps two names; go by a third name, in two steps");
    }
  }
  return absl::OkStatus();
}

absl::Status Number(const Fields& current, Fields& wanted, FieldNumber& next_number) {
  ByName unclaimed;
  for (const v1::Field& field : current) unclaimed[field.name()] = &field;
  RETURN_IF_ERROR(RefuseSwaps(wanted));
  // Renames go first, so that a new field may take the name that one gave up.
  ASSIGN_OR_RETURN(std::vector<const v1::Field*> former, ClaimRenamed(wanted, unclaimed));

  for (int i = 0; i < wanted.size(); ++i) {
    v1::Field& field = wanted[i];
    if (former[i] == nullptr && unclaimed.contains(field.name())) {
      former[i] = unclaimed[field.name()];
    }
    const v1::Field& old = former[i] == nullptr ? v1::Field::default_instance() : *former[i];
    field.set_number(former[i] == nullptr ? next_number++ : old.number());
    field.clear_renamed_from();
    field.set_gained(field.gained() && old.gained());
    if (field.survive() == v1::SURVIVE_RECENT) field.clear_survive();
    RETURN_IF_ERROR(Number(old.members(), *field.mutable_members(), next_number));
  }
  return absl::OkStatus();
}

using Values = google::protobuf::Map<std::string, v1::Value>;

// `parent` is the field of `from` whose members `values` are, or null for an entity's own.
void RenameValues(const Schema& from, const Schema& to, const Field* parent, Values& values) {
  Values renamed;
  for (auto& [name, value] : values) {
    const Field* old = from.FindPath(parent ? absl::StrCat(parent->name(), ".", name) : name);
    const Field* now = old != nullptr && old->parent == parent ? to.Find(old->number) : nullptr;
    if (now == nullptr) {
      renamed.insert({name, value});
      continue;
    }
    if (value.has_group()) RenameValues(from, to, old, *value.mutable_group()->mutable_fields());
    for (int i = 0; i < value.collection().items_size(); ++i) {
      RenameValues(from, to, old, *value.mutable_collection()->mutable_items(i)->mutable_fields());
    }
    renamed[now->name()] = std::move(value);
  }
  values.swap(renamed);
}

}  // namespace

absl::StatusOr<v1::Model> Evolve(const v1::Model& current, v1::Model wanted,
                                 FieldNumber& next_number) {
  wanted.set_version(current.version() + 1);
  RETURN_IF_ERROR(Number(current.fields(), *wanted.mutable_fields(), next_number));
  absl::flat_hash_set<FieldNumber> kept;
  for (const v1::Field& field : wanted.fields()) kept.insert(field.number());
  for (const v1::Field& field : current.fields()) {
    if (field.gained() && !kept.contains(field.number())) *wanted.add_fields() = field;
  }
  return wanted;
}

v1::Model Widen(v1::Model model, const std::vector<std::string>& names, FieldNumber& next_number) {
  model.set_version(model.version() + 1);
  for (const std::string& name : names) {
    v1::Field& field = *model.add_fields();
    field.set_name(name);
    field.set_type(v1::FIELD_TYPE_TEXT);
    field.set_gained(true);
    field.set_number(next_number++);
  }
  return model;
}

void FollowRenames(const Schema& from, const Schema& to, Values& values) {
  RenameValues(from, to, /*parent=*/nullptr, values);
}

}  // namespace ingot
