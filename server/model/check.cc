#include "server/model/check.h"

#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/masked.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/model/unicode.h"

namespace ingot {
namespace {

using Fields = google::protobuf::RepeatedPtrField<v1::Field>;

template <class... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(Shorten(absl::StrCat(parts...), limits::kKiB));
}

template <class List>
bool HasNamed(const List& list, absl::string_view name) {
  return absl::c_any_of(list, [&](const auto& each) { return each.name() == name; });
}

// An entry that is in the list twice, or null.
template <class List>
const typename List::value_type* Repeated(const List& list) {
  absl::flat_hash_set<typename List::value_type> seen;
  const auto found =
      absl::c_find_if(list, [&](const auto& each) { return !seen.insert(each).second; });
  return found == list.end() ? nullptr : &*found;
}

// Each function of a field returns its fault in words, or nothing.

std::string ShapeFault(const v1::Field& field, bool is_member) {
  if (!v1::Shape_IsValid(field.shape())) return "has an unknown shape";
  if (!v1::FieldType_IsValid(field.type())) return "has an unknown type";
  const bool has_type = field.type() != v1::FIELD_TYPE_UNSPECIFIED;
  const bool has_members = !field.members().empty();
  if (is_member && field.shape() != v1::SHAPE_UNSPECIFIED) {
    return "is a member, and so must be a single value";
  }
  if (has_type && has_members) return "has both a type and members; keep one";
  if (field.shape() == v1::SHAPE_GROUP && !has_members) return "is a group, and needs members";
  if (!has_type && (field.shape() == v1::SHAPE_UNSPECIFIED || !has_members)) return "needs a type";
  return "";
}

std::string KeyFault(const v1::Field& field) {
  if (field.shape() != v1::SHAPE_COLLECTION || field.members().empty()) {
    return field.key().empty() ? "" : "has a key, which only items with members can have";
  }
  if (field.key().empty()) return "needs a key: the members that tell its items apart";
  if (const auto* twice = Repeated(field.key())) {
    return absl::StrCat("has ", *twice, " twice in its key");
  }
  for (const std::string& name : field.key()) {
    if (!HasNamed(field.members(), name))
      return absl::StrCat("has no member ", name, " for its key");
  }
  return "";
}

std::string TypeFault(const v1::Field& field) {
  if ((field.type() == v1::FIELD_TYPE_ENUM) == field.values().empty()) {
    return field.values().empty() ? "is an enum, and needs values" : "has values, but is no enum";
  }
  absl::flat_hash_set<std::string> seen;
  for (const std::string& value : field.values()) {
    if (value.empty() || Tidy(value) != value) {
      return absl::StrCat("has the value \"", value, "\", which is blank, padded or not in NFC");
    }
    if (!seen.insert(FoldCase(value)).second) return absl::StrCat("has ", value, " twice");
  }
  if (field.type() != v1::FIELD_TYPE_REFERENCE && !(field.to().empty() && field.via().empty())) {
    return "has `to` or `via`, but is no reference";
  }
  if (!field.ignore().empty() &&
      (!field.members().empty() || field.type() == v1::FIELD_TYPE_REFERENCE)) {
    return "cannot have `ignore`; put it on a single value that is no reference";
  }
  if (absl::c_linear_search(field.ignore(), kMaskedText)) {
    return "has a masked `ignore`; start from the model as a steward gets it";
  }
  if (field.index() && !field.members().empty()) return "cannot have `index`; put it on a member";
  return "";
}

std::string SurvivalFault(const v1::Model& model, const v1::Field& field, bool is_member) {
  if (is_member && (!field.rank().empty() || field.survive() != v1::SURVIVE_UNSPECIFIED)) {
    return "is a member; put `rank` and `survive` on its group or collection";
  }
  if (const auto* twice = Repeated(field.rank())) return absl::StrCat("ranks ", *twice, " twice");
  for (const std::string& source : field.rank()) {
    if (!HasNamed(model.sources(), source))
      return absl::StrCat("ranks the unknown source ", source);
  }
  const bool single = field.shape() == v1::SHAPE_UNSPECIFIED;
  switch (field.survive()) {
    case v1::SURVIVE_MAX:
    case v1::SURVIVE_MIN:
      return single ? "" : "cannot survive by max or min, which are for single values";
    case v1::SURVIVE_FULLEST:
      return single ? "cannot survive by fullest, which is for groups; try longest" : "";
    case v1::SURVIVE_UNION:
      return field.shape() == v1::SHAPE_COLLECTION ? "" : "is no collection, so has no union";
    default:
      return v1::Survive_IsValid(field.survive()) ? "" : "has an unknown `survive`";
  }
}

absl::Status CheckFields(const v1::Model& model, const Fields& fields, const std::string& prefix) {
  const bool is_member = !prefix.empty();
  absl::flat_hash_map<std::string, absl::string_view> names;
  for (const v1::Field& field : fields) {
    const std::string path = prefix + field.name();
    // Items are often told apart by an `id` of their own, which clashes with nothing.
    const absl::string_view name_fault =
        is_member && field.name() == "id" ? "" : FieldNameFault(field.name());
    for (const std::string& fault :
         {std::string(name_fault), ShapeFault(field, is_member), KeyFault(field), TypeFault(field),
          SurvivalFault(model, field, is_member)}) {
      if (!fault.empty()) return Invalid("field \"", path, "\" ", fault);
    }
    const auto [other, fresh] = names.emplace(LooseName(field.name()), field.name());
    if (!fresh) {
      return Invalid("fields \"", prefix, other->second, "\" and \"", path,
                     "\" have the same name, letter case and spacing aside");
    }
    RETURN_IF_ERROR(CheckFields(model, field.members(), path + "."));
  }
  return absl::OkStatus();
}

bool IsColumnTarget(const v1::Model& model, absl::string_view target) {
  for (const char* own : {"id", "_source", "_time", "_op", "_record"}) {
    if (target == own) return true;
  }
  const size_t dot = target.find('.');
  return absl::c_any_of(model.fields(), [&](const v1::Field& field) {
    return field.name() == target.substr(0, dot) &&
           (dot == absl::string_view::npos || HasNamed(field.members(), target.substr(dot + 1)));
  });
}

absl::Status CheckColumns(const v1::Model& model, const v1::Source& source) {
  absl::flat_hash_set<std::string> names;
  for (const v1::SourceColumn& column : source.columns()) {
    if (column.name().empty() || !names.insert(LooseName(column.name())).second) {
      return Invalid("source ", source.name(), " names the column \"", column.name(),
                     "\", which is blank or named twice");
    }
    if (!column.field().empty() && !IsColumnTarget(model, column.field())) {
      return Invalid("source ", source.name(), " maps ", column.name(), " to ", column.field(),
                     ", which is no field");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSources(const v1::Model& model) {
  if (model.sources().empty()) return Invalid("the model needs at least one source");
  if (static_cast<size_t>(model.sources_size()) > limits::kModelSources) {
    return Invalid("a model has at most ", limits::kModelSources, " sources");
  }
  absl::flat_hash_set<absl::string_view> names;
  for (const v1::Source& source : model.sources()) {
    const std::string& name = source.name();
    const auto allowed = [](char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("_-.", c);
    };
    if (name.empty() || name.size() > limits::kNameBytes || !absl::ascii_isalnum(name[0]) ||
        !absl::c_all_of(name, allowed)) {
      return Invalid("source \"", name, "\" needs a name of up to ", limits::kNameBytes,
                     " letters, digits, `_`, `-` and `.` that starts with a letter or digit");
    }
    if (!names.insert(name).second) return Invalid("source ", name, " is listed twice");
    if (!v1::Sends_IsValid(source.sends()))
      return Invalid("source ", name, " has an unknown `sends`");
    // Each write reads these two lists.
    if (Repeated(source.approve()) != nullptr || Repeated(source.barred()) != nullptr) {
      return Invalid("source ", name, " has an entry twice in `approve` or `barred`");
    }
    for (const int approval : source.approve()) {
      if (approval == v1::APPROVAL_UNSPECIFIED || !v1::Approval_IsValid(approval)) {
        return Invalid("source ", name, " can need approval only to create, update or delete");
      }
    }
    for (const std::string& field : source.barred()) {
      if (!HasNamed(model.fields(), field)) {
        return Invalid("source ", name, " is barred from ", field, ", which is no field");
      }
    }
    RETURN_IF_ERROR(CheckColumns(model, source));
  }
  return absl::OkStatus();
}

absl::Status CheckKeep(const v1::Retention& keep) {
  if (keep.history_days() >= 0 && keep.ended_days() >= 0 && keep.quarantine_days() >= 0) {
    return absl::OkStatus();
  }
  return Invalid("the days under keep cannot be negative");
}

absl::Status CheckTagNames(const v1::Model& model) {
  if (static_cast<size_t>(model.tags_size()) > limits::kModelTags) {
    return Invalid("a model has at most ", limits::kModelTags, " tags");
  }
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  absl::flat_hash_set<absl::string_view> names;
  for (const v1::Tag& tag : model.tags()) {
    const std::string& name = tag.name();
    if (name.empty() || name.size() > limits::kNameBytes || !absl::c_all_of(name, allowed)) {
      return Invalid("tag \"", name, "\" needs a name of up to ", limits::kNameBytes,
                     " letters, digits, `_` and `-`");
    }
    if (!names.insert(name).second) return Invalid("tag ", name, " is listed twice");
    if (Tidy(tag.filter()).empty()) return Invalid("tag ", name, " needs a filter");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckModel(const v1::Model& model) {
  RETURN_IF_ERROR(CheckDomainName(model.domain()));
  if (model.ByteSizeLong() > limits::kModelBytes) {
    return Invalid("the model is over the limit of ", limits::kModelBytes, " bytes");
  }
  size_t count = 0;
  for (const v1::Field& field : model.fields()) count += 1 + field.members_size();
  if (count > limits::kModelFields) {
    return Invalid("the model has ", count, " fields; the limit is ", limits::kModelFields);
  }
  if (const auto* twice = Repeated(model.match().must_agree())) {
    return Invalid("must_agree has ", *twice, " twice");
  }
  RETURN_IF_ERROR(CheckSources(model));
  RETURN_IF_ERROR(CheckKeep(model.keep()));
  RETURN_IF_ERROR(CheckTagNames(model));
  return CheckFields(model, model.fields(), "");
}

absl::Status CheckDomainName(absl::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_' || c == '-';
  };
  if (name.empty() || name.size() > limits::kDomainNameBytes || !absl::ascii_islower(name[0]) ||
      !absl::c_all_of(name, allowed)) {
    return Invalid("domain \"", name, "\" needs a name of up to ", limits::kDomainNameBytes,
                   " lower-case letters, digits, `_` and `-` that starts with a letter");
  }
  return absl::OkStatus();
}

absl::string_view FieldNameFault(absl::string_view name) {
  if (name.empty()) return "needs a name";
  if (name.size() > limits::kNameBytes) return "has too long a name";
  if (LooseName(name) == "id") return "cannot have that name, which the entity's own id has";
  if (LooseName(name)[0] == '_') return "cannot start with `_`, `-` or a space";
  if (absl::StrContains(name, '.')) return "cannot have `.` in its name";
  if (absl::c_any_of(name, absl::ascii_iscntrl) || Tidy(name) != name) {
    return "has a name that is padded, holds a control character or is not in NFC";
  }
  return "";
}

}  // namespace ingot
