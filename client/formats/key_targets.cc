#include "client/formats/key_targets.h"

#include "base/text.h"

namespace ingot::formats {

KeyTargets::KeyTargets(const v1::Model& model, const ReadOptions& options) {
  for (const auto& [key, target] : options.targets) {
    targets_[key] = {target.empty() ? Role::kIgnored : RoleOf(LooseName(target)),
                     FindField(model, target).value_or(FieldPath{.field = target})};
  }
  if (options.id_column == "id") return;
  targets_.try_emplace("id", Target{Role::kField, {.field = "id"}});
  targets_[options.id_column].role = Role::kId;
  const auto target = options.targets.find(options.id_column);
  id_field_ =
      FindField(model, target == options.targets.end() ? options.id_column : target->second);
}

const KeyTargets::Target* KeyTargets::Find(absl::string_view key) const {
  if (targets_.empty()) return nullptr;
  const auto found = targets_.find(LooseName(key));
  return found == targets_.end() ? nullptr : &found->second;
}

void KeyTargets::FillIdField(v1::Entity& entity) const {
  if (id_field_ && entity.op() != v1::ENTITY_OP_DELETE) {
    ValueAt(entity, *id_field_).set_text(entity.id());
  }
}

}  // namespace ingot::formats
