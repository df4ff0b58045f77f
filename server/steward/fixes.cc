#include "server/steward/fixes.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "server/model/scalar.h"

namespace ingot {
namespace {

// Removes a member from a group, or from each item of a collection.
bool RemoveMember(v1::Value& value, const std::string& member) {
  if (value.has_group()) return value.mutable_group()->mutable_fields()->erase(member) > 0;
  if (!value.has_collection()) return false;
  bool removed = false;
  for (v1::Item& item : *value.mutable_collection()->mutable_items()) {
    removed |= item.mutable_fields()->erase(member) > 0;
  }
  return removed;
}

bool Remove(const std::string& path, v1::Entity& entity) {
  if (path == "_time" && entity.has_time()) {
    entity.clear_time();
    return true;
  }
  if (path == "_record" && !entity.record().empty()) {
    entity.clear_record();
    return true;
  }
  auto& fields = *entity.mutable_fields();
  if (fields.erase(path) > 0) return true;
  const size_t dot = path.find('.');
  const auto field = fields.find(path.substr(0, dot));
  return field != fields.end() && RemoveMember(field->second, path.substr(dot + 1));
}

void Set(const std::string& name, const v1::Value& value, v1::Entity& entity) {
  const auto text = [&] {
    return value.has_text() ? value.text() : ScalarText(value).value_or("");
  };
  if (name == "id") return entity.set_id(text());
  if (name == "_source") return entity.set_source(text());
  if (name == "_record") return entity.set_record(text());
  v1::Value& old = name == "_time" ? *entity.mutable_time() : (*entity.mutable_fields())[name];
  if (!old.has_group() || !value.has_group()) return old.CopyFrom(value);
  for (const auto& [member, fixed] : value.group().fields()) {
    (*old.mutable_group()->mutable_fields())[member] = fixed;
  }
}

}  // namespace

absl::Status ApplyFixes(const v1::Resolution& resolution, v1::Entity& entity) {
  for (const std::string& path : resolution.remove()) {
    if (!Remove(path, entity)) {
      return absl::FailedPreconditionError(
          absl::StrCat("the entry has no \"", path, "\" to remove"));
    }
  }
  for (const auto& [name, value] : resolution.set()) Set(name, value, entity);
  if (!entity.fields().empty()) entity.clear_unreadable();
  return absl::OkStatus();
}

}  // namespace ingot
