#include "client/formats/cell.h"

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "client/formats/record_json.h"
#include "client/formats/spelling.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

bool StartsAsJson(absl::string_view text) {
  return absl::StartsWith(text, "[") || absl::StartsWith(text, "{");
}

std::string JsonText(const v1::Value& value, const v1::Field& field) {
  std::string text;
  JsonWriter json(text);
  WriteValue(json, value, field);
  return text;
}

}  // namespace

absl::Status ReadCell(absl::string_view text, const FieldPath& path, JsonParser& json,
                      v1::Entity& entity) {
  v1::Value& value = ValueAt(entity, path);
  if (text.empty()) {
    value.set_null({});
  } else if (path.shape != v1::SHAPE_UNSPECIFIED && StartsAsJson(text)) {
    if (const absl::Status read = json.ParseValue(text, value); !read.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("in ", path.field, ", ", read.message()));
    }
  } else if (path.shape == v1::SHAPE_COLLECTION) {
    v1::Collection& collection = *value.mutable_collection();
    for (const absl::string_view item : absl::StrSplit(text, '|', absl::SkipWhitespace())) {
      collection.add_items()->mutable_value()->set_text(std::string(Trim(item)));
    }
  } else {
    value.set_text(text.data(), text.size());
  }
  return absl::OkStatus();
}

std::string CellText(const v1::Value& value, const v1::Field& field) {
  if (!value.has_group() && !value.has_collection()) return ScalarText(value);
  if (value.has_group() || !field.members().empty()) return JsonText(value, field);
  std::string joined;
  for (const v1::Item& item : value.collection().items()) {
    const std::string text = ScalarText(item.value());
    if (absl::StrContains(text, '|') || StartsAsJson(text)) return JsonText(value, field);
    absl::StrAppend(&joined, joined.empty() ? "" : "|", text);
  }
  return joined;
}

bool NeedsApostrophe(absl::string_view text) {
  while (!text.empty() && text.front() == '\'') text.remove_prefix(1);
  return !text.empty() && (absl::StrContains("=+-@\t\r", text.front()) || LostDigits(text));
}

absl::string_view Unguarded(absl::string_view cell) {
  if (absl::StartsWith(cell, "=\"") && cell.find('"', 2) == cell.size() - 1) {
    return cell.substr(2, cell.size() - 3);
  }
  return absl::StartsWith(cell, "'") && NeedsApostrophe(cell) ? cell.substr(1) : cell;
}

}  // namespace ingot::formats
