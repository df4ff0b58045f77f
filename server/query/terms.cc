#include "server/query/terms.h"

#include <string>

#include "absl/strings/ascii.h"
#include "server/filter/forms.h"
#include "server/match/normalize.h"

namespace ingot {

void ForEachWord(absl::string_view text, TermVisitor visit) {
  const std::string folded = Fold(text);
  size_t start = 0;
  for (size_t at = 0; at <= folded.size(); ++at) {
    if (at < folded.size() &&
        (absl::ascii_isalnum(folded[at]) || !absl::ascii_isascii(folded[at]))) {
      continue;
    }
    if (at > start) visit(absl::string_view(folded).substr(start, at - start));
    start = at + 1;
  }
}

void ForEachWord(const Schema& schema, const Golden& golden, TermVisitor visit, const Mask& mask) {
  for (const absl::string_view link : golden.links) {
    ForEachWord(link.substr(link.find(':') + 1), visit);
  }
  golden.ForEachValue(schema, [&](const Field& field, absl::string_view value) {
    if (field.is_reference() || field.type == v1::FIELD_TYPE_BOOLEAN ||
        field.type == v1::FIELD_TYPE_TIMESTAMP || mask.Hides(field)) {
      return;
    }
    ForEachWord(value, visit);
    if (field.type == v1::FIELD_TYPE_PHONE) visit(PatternForm(field, value));
  });
}

void ForEachForm(const Schema& schema, const Field& field, const Golden& golden,
                 TermVisitor visit) {
  const bool has_two = field.type == v1::FIELD_TYPE_PHONE || field.type == v1::FIELD_TYPE_ENUM;
  for (const absl::string_view value : golden.ValuesOf(field)) {
    visit(EqualForm(field, value, schema.model().region()));
    if (has_two) visit(PatternForm(field, value));
  }
}

}  // namespace ingot
