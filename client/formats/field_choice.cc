#include "client/formats/field_choice.h"

#include "base/status_macros.h"
#include "client/formats/entity_parts.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

// The namesake of `field` in `fields`, added with no members if there is none.
v1::Field& Namesake(const v1::Field& field, FieldList& fields) {
  for (v1::Field& each : fields) {
    if (each.name() == field.name()) return each;
  }
  v1::Field& added = *fields.Add() = field;
  added.clear_members();
  return added;
}

void KeepValues(const FieldList& fields, Values& values) {
  for (auto each = values.begin(); each != values.end();) {
    const v1::Field& field = FieldNamed(fields, each->first);
    v1::Value& value = each->second;
    if (value.has_group()) KeepValues(field.members(), *value.mutable_group()->mutable_fields());
    const bool emptied = value.has_group() && value.group().fields().empty();
    each = field.name().empty() || emptied ? values.erase(each) : std::next(each);
  }
}

}  // namespace

absl::StatusOr<v1::Model> ChooseFields(const v1::Model& model,
                                       const std::vector<std::string>& names) {
  v1::Model closed = model;
  closed.set_open(false);
  v1::Model chosen = closed;
  chosen.clear_fields();
  for (const std::string& name : names) {
    if (RoleOf(name) != Role::kField) continue;  // An export always has its own columns.
    ASSIGN_OR_RETURN(const FieldPath path, FindOrGainField(closed, name));
    const v1::Field& field = FieldNamed(model.fields(), path.field);
    v1::Field& kept = Namesake(field, *chosen.mutable_fields());
    for (const v1::Field& member : field.members()) {
      if (path.member.empty() || path.member == member.name()) {
        Namesake(member, *kept.mutable_members());
      }
    }
  }
  return chosen;
}

v1::Record KeepChosen(v1::Record record, const v1::Model& chosen) {
  KeepValues(chosen.fields(), *record.mutable_fields());
  return record;
}

}  // namespace ingot::formats
