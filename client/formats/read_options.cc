#include "client/formats/read_options.h"

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "client/formats/characters.h"

namespace ingot::formats {

ReadOptions WithSourceColumns(const ReadOptions& options, const v1::Model& model,
                              absl::string_view source) {
  const auto is_taken = [&](const std::string& field) {
    if (LooseName(field) == "id" && options.id_column != "id") return true;
    return !field.empty() && absl::c_any_of(options.targets, [&](const auto& given) {
      return LooseName(given.second) == LooseName(field);
    });
  };
  ReadOptions merged = options;
  for (const v1::Source& each : model.sources()) {
    if (each.name() != source) continue;
    for (const v1::SourceColumn& column : each.columns()) {
      if (is_taken(column.field())) continue;
      merged.targets.try_emplace(LooseName(Trim(column.name())), column.field());
    }
  }
  return merged;
}

}  // namespace ingot::formats
