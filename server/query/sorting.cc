#include "server/query/sorting.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/filter/forms.h"
#include "server/model/decimal.h"
#include "server/model/scalar.h"

namespace ingot {
namespace {

bool HasOrder(const Subject& subject) {
  if (const Field* field = subject.field) {
    return !field->top().is_collection() && !field->is_group() && !field->is_reference();
  }
  return subject.kind == Subject::Kind::kVersion || subject.kind == Subject::Kind::kUpdated ||
         subject.kind == Subject::Kind::kLinkCount;
}

bool DropLastWord(absl::string_view& text, absl::string_view word) {
  if (!absl::EndsWithIgnoreCase(text, word)) return false;
  text = absl::StripAsciiWhitespace(text.substr(0, text.size() - word.size()));
  return true;
}

}  // namespace

absl::StatusOr<Sorting> Sorting::Parse(const Schema& schema, const Mask& mask,
                                       absl::string_view text) {
  Sorting sorting(schema);
  if (absl::StripAsciiWhitespace(text).empty()) return sorting;
  for (absl::string_view name : absl::StrSplit(text, ',')) {
    if (sorting.keys_.size() == limits::kSortKeys) {
      return absl::InvalidArgumentError(
          absl::StrCat("sort by at most ", limits::kSortKeys, " fields"));
    }
    name = absl::StripAsciiWhitespace(name);
    const bool descending = DropLastWord(name, " desc");
    if (!descending) DropLastWord(name, " asc");
    ASSIGN_OR_RETURN(const Subject subject, FindSubject(schema, name));
    if (subject.field != nullptr) RETURN_IF_ERROR(mask.Allow("sort by", *subject.field));
    if (!HasOrder(subject)) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot sort by ", name,
                       "; give a single value that is no reference, _version, _updated or "
                       "_link_count"));
    }
    sorting.keys_.push_back({subject, descending});
  }
  return sorting;
}

Sorting::Row Sorting::RowOf(const Record& record) const {
  Row row{.number = record.number};
  for (const Key& key : keys_) {
    std::string& value = row.values.emplace_back();
    const Field* field = key.subject.field;
    if (field == nullptr) {
      value = absl::StrCat(NumberIn(record, key.subject.kind));
    } else if (const Cell* cell = record.golden.FindCell(field->number)) {
      value = EqualForm(*field, cell->value, schema_->model().region());
      if (value.size() > limits::kSortedTextBytes && field->type != v1::FIELD_TYPE_ENUM) {
        value = value.substr(0, limits::kSortedTextBytes);
      }
    }
  }
  return row;
}

bool Sorting::Precedes(const Row& a, const Row& b) const {
  for (size_t i = 0; i < keys_.size(); ++i) {
    const std::string& left = a.values[i];
    const std::string& right = b.values[i];
    if (left == right) continue;
    if (left.empty() || right.empty()) return right.empty();
    const Field* field = keys_[i].subject.field;
    const int order = field ? CompareScalars(*field, left, right) : CompareDecimals(left, right);
    return keys_[i].descending ? order > 0 : order < 0;
  }
  return a.number < b.number;
}

absl::StatusOr<std::vector<RecordNumber>> Sorting::Sort(const Selection& selection,
                                                        size_t most) const {
  const auto precedes = [this](const Row& a, const Row& b) { return Precedes(a, b); };
  std::vector<Row> rows;
  RETURN_IF_ERROR(selection.ForEach(0, [&](const Record& record) {
    rows.push_back(RowOf(record));
    if (rows.size() / 2 > most) {
      std::nth_element(rows.begin(), rows.begin() + most, rows.end(), precedes);
      rows.resize(most);
    }
    return true;
  }));
  std::sort(rows.begin(), rows.end(), precedes);
  std::vector<RecordNumber> numbers(std::min(most, rows.size()));
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = rows[i].number;
  return numbers;
}

}  // namespace ingot
