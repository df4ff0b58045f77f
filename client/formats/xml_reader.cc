#include "client/formats/xml_reader.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/formats/key_targets.h"
#include "client/formats/values.h"
#include "client/formats/xml_batch.h"
#include "client/formats/xml_escapes.h"

namespace ingot::formats {
namespace {

absl::Status BadElement(const XmlElement& element, absl::string_view fault) {
  return absl::InvalidArgumentError(absl::StrCat("the element ", Quoted(element.name), " ", fault));
}

// Refuses whatever would otherwise be dropped without a word.
absl::Status CheckElement(const XmlElement& element, bool takes_op) {
  if (!element.other_attribute.empty()) {
    return BadElement(element, absl::StrCat("has the attribute ", Quoted(element.other_attribute),
                                            "; send values as elements"));
  }
  if (!takes_op && !element.op.empty()) {
    return BadElement(element, "has an op, which is for an entity, a collection or an item");
  }
  if (element.has_children() && !Trim(element.text).empty()) {
    return BadElement(element, "holds both text and elements");
  }
  return absl::OkStatus();
}

// For a field that the model lacks, only the shape can tell.
bool LooksLikeWrapper(const XmlElement& element) {
  if (!element.op.empty()) return true;
  if (!element.has_children()) return false;
  const XmlElement& first = *element.first_child();
  return first.has_children() || !first.op.empty() ||
         (first.after() != element.after() && first.after()->name == first.name);
}

void SetElementText(const XmlElement& element, v1::Value& value) {
  if (const absl::string_view text = Trim(element.text); text.empty()) {
    value.set_null({});
  } else {
    value.set_text(text.data(), text.size());
  }
}

std::string MemberName(const XmlElement& element, const v1::Field& field) {
  const std::string name = UnescapeXml(element.name);
  const v1::Field* member = FieldLooselyNamed(field.members(), name);
  return member == nullptr ? name : member->name();
}

absl::Status ReadXmlMembers(const XmlElement& parent, const v1::Field& field, Values& members) {
  for (const auto* child = parent.first_child(); child != parent.after(); child = child->after()) {
    RETURN_IF_ERROR(CheckElement(*child, /*takes_op=*/false));
    if (child->has_children()) return BadElement(*child, "is a member, so it holds only text");
    v1::Value& value = members[MemberName(*child, field)];
    if (value.kind_case() != v1::Value::KIND_NOT_SET) return BadElement(*child, "appears twice");
    SetElementText(*child, value);
  }
  return absl::OkStatus();
}

absl::Status ReadXmlItems(const XmlElement& wrapper, const v1::Field& field,
                          v1::Collection& collection) {
  ASSIGN_OR_RETURN(const auto op, ParseOp<v1::CollectionOp>(wrapper.op));
  collection.set_op(op);
  for (const auto* each = wrapper.first_child(); each != wrapper.after(); each = each->after()) {
    RETURN_IF_ERROR(CheckElement(*each, /*takes_op=*/true));
    v1::Item& item = *collection.add_items();
    ASSIGN_OR_RETURN(const auto own_op, ParseOp<v1::CollectionOp>(each->op));
    item.set_op(own_op);
    if (each->has_children()) {
      RETURN_IF_ERROR(ReadXmlMembers(*each, field, *item.mutable_fields()));
    } else {
      SetElementText(*each, *item.mutable_value());
    }
  }
  return absl::OkStatus();
}

// A value of the wrong shape is left for the hub to refuse.
absl::Status ReadXmlField(const XmlElement& element, const v1::Field& field, v1::Value& value) {
  if (value.kind_case() != v1::Value::KIND_NOT_SET) return BadElement(element, "appears twice");
  const bool wraps =
      field.name().empty() ? LooksLikeWrapper(element) : field.shape() == v1::SHAPE_COLLECTION;
  RETURN_IF_ERROR(CheckElement(element, /*takes_op=*/wraps));
  if (wraps && Trim(element.text).empty()) {
    return ReadXmlItems(element, field, *value.mutable_collection());
  }
  if (element.has_children()) {
    return ReadXmlMembers(element, field, *value.mutable_group()->mutable_fields());
  }
  SetElementText(element, value);
  return absl::OkStatus();
}

class XmlReader : public EntityReader {
 public:
  XmlReader(Input& input, const v1::Model& model, const ReadOptions& options)
      : batch_(input, !options.encoding.empty()), model_(model), options_(options) {}

  absl::Status Start() {
    RETURN_IF_ERROR(batch_.ReadStart());
    const std::string& source = batch_.source().empty() ? options_.source : batch_.source();
    targets_ = KeyTargets(model_, WithSourceColumns(options_, model_, source));
    return absl::OkStatus();
  }

  absl::StatusOr<Step> Next(v1::Entity& entity) override {
    ASSIGN_OR_RETURN(const Step step, batch_.Next());
    if (step != Step::kGot) return step;
    entity.set_line(batch_.line());
    entity.set_source(batch_.source());
    if (const absl::Status read = ReadEntity(batch_.entity(), entity); !read.ok()) {
      MarkUnreadable(entity, batch_.text(), read.message());
    }
    return Step::kGot;
  }

  absl::string_view RowText() const override { return batch_.text(); }

  Frame RowFrame() const override {
    return {batch_.head() + "\n", "\n", absl::StrCat("\n", batch_.tail(), "\n")};
  }

 private:
  struct Meaning {
    KeyTargets::Target target;
    const v1::Field* field;
  };

  // It reads on past a fault, so that the entity has its id.
  absl::Status ReadEntity(const XmlElement& whole, v1::Entity& entity) {
    absl::Status status = CheckElement(whole, /*takes_op=*/true);
    status.Update(SetOwnPart(Role::kOp, whole.op, entity));
    unsigned roles_seen = whole.op.empty() ? 0 : RoleBit(Role::kOp);
    if (!whole.grid.empty()) {
      roles_seen |= RoleBit(Role::kRecord);
      status.Update(SetOwnPart(Role::kRecord, Trim(whole.grid), entity));
    }
    for (const auto* part = whole.first_child(); part != whole.after(); part = part->after()) {
      const auto& [target, field] = MeaningOf(part->name);
      if (target.role == Role::kIgnored) continue;
      if (target.role == Role::kField) {
        status.Update(ReadXmlField(*part, *field, ValueAt(entity, target.path)));
      } else if ((roles_seen & RoleBit(target.role)) != 0) {
        status.Update(BadElement(*part, "appears twice"));
      } else {
        roles_seen |= RoleBit(target.role);
        status.Update(part->has_children() ? BadElement(*part, "must hold only text")
                                           : CheckElement(*part, /*takes_op=*/false));
        status.Update(SetOwnPart(target.role, Trim(part->text), entity));
      }
    }
    targets_.FillIdField(entity);
    return status;
  }

  const Meaning& MeaningOf(const std::string& element) {
    if (const auto known = meanings_.find(element); known != meanings_.end()) return known->second;
    if (meanings_.size() > limits::kModelFields) meanings_.clear();
    const std::string name = UnescapeXml(element);
    const KeyTargets::Target* given = targets_.Find(name);
    KeyTargets::Target target =
        given != nullptr
            ? *given
            : KeyTargets::Target{RoleOf(LooseName(name)),
                                 FieldToFill(model_, name).value_or(FieldPath{.field = name})};
    const v1::Field* field = &FieldNamed(model_.fields(), target.path.field);
    if (!target.path.member.empty()) field = &FieldNamed(field->members(), target.path.member);
    return meanings_[element] = {std::move(target), field};
  }

  XmlBatch batch_;
  const v1::Model& model_;
  const ReadOptions& options_;
  KeyTargets targets_;
  absl::flat_hash_map<std::string, Meaning> meanings_;
};

absl::Status CheckWellFormed(Input& input, const ReadOptions& options) {
  XmlBatch batch(input, !options.encoding.empty());
  RETURN_IF_ERROR(batch.ReadStart());
  while (true) {
    ASSIGN_OR_RETURN(const Step step, batch.Next());
    if (step == Step::kEnd) return input.Rewind();
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<EntityReader>> OpenXmlReader(Input& input, const v1::Model& model,
                                                            const ReadOptions& options) {
  if (input.is_file()) RETURN_IF_ERROR(CheckWellFormed(input, options));
  auto reader = std::make_unique<XmlReader>(input, model, options);
  RETURN_IF_ERROR(reader->Start());
  return reader;
}

}  // namespace ingot::formats
