// The fuzz targets. Each takes any bytes, and ends the process if what it checks does not hold.
#pragma once

#include <map>
#include <string>

#include "absl/strings/string_view.h"

namespace ingot::fuzz {

void FilterText(absl::string_view bytes);
void FieldLists(absl::string_view bytes);
void TokensAndIds(absl::string_view bytes);
void Scalars(absl::string_view bytes);
void ModelFile(absl::string_view bytes);
void StoredValues(absl::string_view bytes);
void Writes(absl::string_view bytes);
void CsvFile(absl::string_view bytes);
void JsonFile(absl::string_view bytes);
void XmlFile(absl::string_view bytes);
void HttpHead(absl::string_view bytes);
void SinkConfig(absl::string_view bytes);

// By the names of their folders in seeds/.
inline const std::map<std::string, void (*)(absl::string_view)> kTargets = {
    {"csv", CsvFile},         {"fields", FieldLists}, {"filter", FilterText},
    {"http", HttpHead},       {"json", JsonFile},     {"model", ModelFile},
    {"scalars", Scalars},     {"sink", SinkConfig},   {"stored", StoredValues},
    {"tokens", TokensAndIds}, {"writes", Writes},     {"xml", XmlFile}};

}  // namespace ingot::fuzz
