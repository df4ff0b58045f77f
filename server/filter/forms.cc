#include "server/filter/forms.h"

#include "absl/strings/ascii.h"
#include "server/match/normalize.h"
#include "server/model/decimal.h"

namespace ingot {

std::string EqualForm(const Field& field, absl::string_view value, const std::string& region) {
  switch (field.type) {
    case v1::FIELD_TYPE_TEXT:
    case v1::FIELD_TYPE_EMAIL:
      return Fold(value);
    case v1::FIELD_TYPE_PHONE: {
      std::string dialled = Normalize(field.type, value, region);
      return dialled.empty() ? PatternForm(field, value) : dialled;
    }
    case v1::FIELD_TYPE_DECIMAL:
      return std::string(TrimDecimal(value));
    default:
      return std::string(value);
  }
}

bool TakesPatterns(const Field& field) {
  return field.type == v1::FIELD_TYPE_TEXT || field.type == v1::FIELD_TYPE_EMAIL ||
         field.type == v1::FIELD_TYPE_CODE || field.type == v1::FIELD_TYPE_PHONE ||
         field.type == v1::FIELD_TYPE_ENUM || field.type == v1::FIELD_TYPE_DATE;
}

std::string PatternForm(const Field& field, absl::string_view value) {
  if (field.type == v1::FIELD_TYPE_CODE) return std::string(value);
  std::string form = Fold(value);
  if (field.type == v1::FIELD_TYPE_PHONE) {
    std::erase_if(form, [](char c) { return absl::ascii_ispunct(c) || c == ' '; });
  }
  return form;
}

}  // namespace ingot
