// The parts of an entity that every format names and fills in the same way.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

// What a column or a key stands for.
enum class Role {
  kField,
  kId,
  kSource,
  kOp,
  kTime,
  kRecord,
  kIgnored,  // What only an export writes, such as `_links`.
};

Role RoleOf(absl::string_view name);

// For a set of roles in one number.
inline unsigned RoleBit(Role role) { return 1U << static_cast<unsigned>(role); }

// A field, or a member of a group.
struct FieldPath {
  std::string field;
  std::string member;
  v1::Shape shape = v1::SHAPE_UNSPECIFIED;
  v1::FieldType type = v1::FIELD_TYPE_TEXT;

  std::string Name() const { return member.empty() ? field : absl::StrCat(field, ".", member); }
};

// Each field of `model`, followed by its members if it is a group.
std::vector<FieldPath> FieldPaths(const v1::Model& model);

// The one of `fields` whose LooseName is that of `name`, or null.
const v1::Field* FieldLooselyNamed(const google::protobuf::RepeatedPtrField<v1::Field>& fields,
                                   absl::string_view name);

// The same for a field or a `group.member` of a model.
std::optional<FieldPath> FindField(const v1::Model& model, absl::string_view name);

// The same, but an open model takes any other name as a new text field.
std::optional<FieldPath> FieldToFill(const v1::Model& model, absl::string_view name);

// The same, with an error that suggests a field.
absl::StatusOr<FieldPath> FindOrGainField(const v1::Model& model, absl::string_view name);

// The value at `path`, added if need be.
v1::Value& ValueAt(v1::Entity& entity, const FieldPath& path);

// Reads the op of an entity or of a collection. Empty text is the unspecified op.
template <typename Op>
absl::StatusOr<Op> ParseOp(absl::string_view text) {
  if (text.empty()) return Op{};
  if (const auto op = ParseEnum<Op>(text)) return *op;
  return absl::InvalidArgumentError(
      absl::StrCat("the op ", Quoted(text), " is not one of ",
                   absl::AsciiStrToUpper(absl::StrJoin(EnumWords<Op>(), ", "))));
}

// Sets the entity's id, source, op, time or record.
absl::Status SetOwnPart(Role role, absl::string_view text, v1::Entity& entity);

// Turns `entity` into a row for quarantine. It keeps its source, id and line.
void MarkUnreadable(v1::Entity& entity, absl::string_view row, absl::string_view reason);

// Why a row over limits::kRowBytes is unreadable.
std::string TooLongReason();

}  // namespace ingot::formats
