#include "client/formats/read_options.h"

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "client/formats/characters.h"

namespace ingot::formats {

bool ReadOptions::has_content_ids() const {
  const auto found = targets.find(kContentColumn);
  return found != targets.end() && found->second == "id";
}

ReadOptions WithSourceColumns(const ReadOptions& options, const v1::Model& model,
                              absl::string_view source) {
  const auto is_taken = [&](const std::string& field) {
    if (LooseName(field) == "id" && options.id_column != "id") return true;
    return !field.empty() && absl::c_any_of(options.targets, [&](const auto& given) {
      return LooseName(given.second) == LooseName(field);
    });
  };
  const auto all_have = [&](const v1::SourceColumn& column) {
    return absl::c_all_of(model.sources(), [&](const v1::Source& each) {
      return absl::c_any_of(each.columns(), [&](const v1::SourceColumn& other) {
        return LooseName(other.name()) == LooseName(column.name()) &&
               other.field() == column.field();
      });
    });
  };
  ReadOptions merged = options;
  for (const v1::Source& each : model.sources()) {
    if (!source.empty() && each.name() != source) continue;
    for (const v1::SourceColumn& column : each.columns()) {
      if (is_taken(column.field()) || (source.empty() && !all_have(column))) continue;
      merged.targets.try_emplace(LooseName(Trim(column.name())), column.field());
    }
  }
  return merged;
}

}  // namespace ingot::formats
