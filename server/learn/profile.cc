#include "server/learn/profile.h"

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "server/learn/guess_kinds.h"
#include "server/model/scalar.h"
#include "server/model/unicode.h"

namespace ingot::learn {
namespace {

// Narrowest first.
std::vector<v1::FieldType> TypesToTry(std::optional<Kind> kind) {
  if (kind == Kind::kEmail) return {v1::FIELD_TYPE_EMAIL};
  if (kind == Kind::kPhone) return {v1::FIELD_TYPE_PHONE};
  if (kind == Kind::kIdentifier || kind == Kind::kPostcode) return {v1::FIELD_TYPE_CODE};
  return {v1::FIELD_TYPE_BOOLEAN, v1::FIELD_TYPE_INTEGER, v1::FIELD_TYPE_DECIMAL,
          v1::FIELD_TYPE_DATE, v1::FIELD_TYPE_TIMESTAMP};
}

// False for an empty column, which gives no reason to narrow it.
bool AllFit(const Table& table, size_t column, v1::FieldType type) {
  const Field field{.type = type};
  bool has_value = false;
  for (size_t row = 0; row < table.size(); ++row) {
    const std::string sent = Tidy(table.value(row, column));
    if (sent.empty()) continue;
    has_value = true;
    std::string kept = sent;
    if (!Canonicalize(field, kept)) return false;
    if (type != v1::FIELD_TYPE_TIMESTAMP && !absl::EqualsIgnoreCase(kept, sent)) return false;
  }
  return has_value;
}

}  // namespace

std::vector<ColumnProfile> Profile(const Table& table, const Runner& runner) {
  const std::vector<std::optional<Kind>> kinds = GuessKinds(table);
  std::vector<ColumnProfile> profiles(kinds.size());
  runner(kinds.size(), [&](size_t column) {
    if (kinds[column]) profiles[column].kind = static_cast<v1::Kind>(*kinds[column]);
    for (const v1::FieldType type : TypesToTry(kinds[column])) {
      if (!AllFit(table, column, type)) continue;
      profiles[column].type = type;
      return;
    }
  });
  return profiles;
}

}  // namespace ingot::learn
