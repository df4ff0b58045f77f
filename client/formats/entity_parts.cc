#include "client/formats/entity_parts.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace ingot::formats {

Role RoleOf(absl::string_view name) {
  if (name == "id") return Role::kId;
  if (name.empty() || name.front() != '_') return Role::kField;
  if (name == "_source") return Role::kSource;
  if (name == "_op") return Role::kOp;
  if (name == "_time") return Role::kTime;
  if (name == "_record") return Role::kRecord;
  const bool exported = name == "_version" || name == "_state" || name == "_links" ||
                        name == "_tags" || name == "_began" || name == "_ended";
  return exported ? Role::kIgnored : Role::kField;
}

std::vector<FieldPath> FieldPaths(const v1::Model& model) {
  std::vector<FieldPath> paths;
  for (const v1::Field& field : model.fields()) {
    paths.push_back({.field = field.name(), .shape = field.shape(), .type = field.type()});
    if (field.shape() != v1::SHAPE_GROUP) continue;
    for (const v1::Field& member : field.members()) {
      paths.push_back({.field = field.name(), .member = member.name(), .type = member.type()});
    }
  }
  return paths;
}

const v1::Field* FieldLooselyNamed(const google::protobuf::RepeatedPtrField<v1::Field>& fields,
                                   absl::string_view name) {
  // As LooseName has it, but with no copy: each name of a file is held against each field.
  const auto loose = [](char c) { return c == ' ' || c == '-' ? '_' : absl::ascii_tolower(c); };
  for (const v1::Field& field : fields) {
    if (std::ranges::equal(field.name(), name, {}, loose, loose)) return &field;
  }
  return nullptr;
}

std::optional<FieldPath> FindField(const v1::Model& model, absl::string_view name) {
  const size_t dot = name.find('.');
  const v1::Field* field = FieldLooselyNamed(model.fields(), name.substr(0, dot));
  if (field == nullptr) return std::nullopt;
  if (dot == absl::string_view::npos) {
    return FieldPath{.field = field->name(), .shape = field->shape(), .type = field->type()};
  }
  const v1::Field* member = FieldLooselyNamed(field->members(), name.substr(dot + 1));
  if (member == nullptr || field->shape() != v1::SHAPE_GROUP) return std::nullopt;
  return FieldPath{.field = field->name(), .member = member->name(), .type = member->type()};
}

std::optional<FieldPath> FieldToFill(const v1::Model& model, absl::string_view name) {
  if (auto path = FindField(model, name)) return path;
  const std::string loose = LooseName(name);
  const bool fit = !loose.empty() && loose.size() <= limits::kNameBytes && loose != "id" &&
                   loose.front() != '_' && loose.find('.') == std::string::npos;
  if (model.open() && fit) return FieldPath{.field = loose};
  return std::nullopt;
}

absl::StatusOr<FieldPath> FindOrGainField(const v1::Model& model, absl::string_view name) {
  if (auto path = FieldToFill(model, name)) return *std::move(path);
  std::vector<std::string> known;
  for (const FieldPath& path : FieldPaths(model)) known.push_back(path.Name());
  return absl::InvalidArgumentError(
      absl::StrCat(model.domain(), model.open() ? " cannot gain a field named " : " has no field ",
                   Quoted(name), DidYouMean(name, known)));
}

v1::Value& ValueAt(v1::Entity& entity, const FieldPath& path) {
  v1::Value& value = (*entity.mutable_fields())[path.field];
  return path.member.empty() ? value : (*value.mutable_group()->mutable_fields())[path.member];
}

absl::Status SetOwnPart(Role role, absl::string_view text, v1::Entity& entity) {
  if (role == Role::kId) entity.set_id(text.data(), text.size());
  if (role == Role::kSource) entity.set_source(text.data(), text.size());
  if (role == Role::kRecord) entity.set_record(text.data(), text.size());
  if (role == Role::kTime && !text.empty()) entity.mutable_time()->set_text(std::string(text));
  if (role == Role::kOp) {
    ASSIGN_OR_RETURN(const auto op, ParseOp<v1::EntityOp>(text));
    entity.set_op(op);
  }
  return absl::OkStatus();
}

void MarkUnreadable(v1::Entity& entity, absl::string_view row, absl::string_view reason) {
  entity.clear_fields();
  entity.clear_op();
  entity.clear_time();
  entity.clear_record();
  if (entity.id().size() > limits::kIdBytes) entity.clear_id();
  if (entity.source().size() > limits::kNameBytes) entity.clear_source();
  v1::Unreadable& unreadable = *entity.mutable_unreadable();
  unreadable.set_text(
      MakeUtf8(Shorten(absl::StripTrailingAsciiWhitespace(row), limits::kUnreadableBytes)));
  unreadable.set_reason(MakeUtf8(reason));
}

std::string TooLongReason() {
  return absl::StrCat("the row is larger than ", limits::kRowBytes / limits::kMiB, " MiB");
}

}  // namespace ingot::formats
