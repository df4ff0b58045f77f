// What the keys of a JSON entity, or the elements of an XML one, stand for under --id and --map.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "client/formats/entity_parts.h"
#include "client/formats/read_options.h"

namespace ingot::formats {

class KeyTargets {
 public:
  struct Target {
    Role role = Role::kField;
    FieldPath path;  // For kField.
  };

  KeyTargets() = default;
  KeyTargets(const v1::Model& model, const ReadOptions& options);

  // Null for a key that stands for itself.
  const Target* Find(absl::string_view key) const;

  // Where the id's key is a field as well, copies the id of a finished entity there.
  void FillIdField(v1::Entity& entity) const;

 private:
  std::map<std::string, Target> targets_;
  std::optional<FieldPath> id_field_;
};

}  // namespace ingot::formats
