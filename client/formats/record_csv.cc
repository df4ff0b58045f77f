#include "client/formats/record_csv.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "client/formats/cell.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

// Semicolons and tabs are quoted too: where a spreadsheet splits at them, what follows one could
// start a formula.
bool NeedsQuotes(char c) {
  return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
}

// Each cell is followed by a comma, and the row's last is then made its line end.
void AppendText(std::string& out, absl::string_view text) {
  const absl::string_view guard = NeedsApostrophe(text) ? "'" : "";
  if (std::none_of(text.begin(), text.end(), NeedsQuotes)) {
    absl::StrAppend(&out, guard, text, ",");
    return;
  }
  absl::StrAppend(&out, "\"", guard);
  for (const char c : text) {
    if (c == '"') out += c;
    out += c;
  }
  out += "\",";
}

void EndRow(std::string& out) { out.back() = '\n'; }

const v1::Value& ValueOf(const Values& values, const v1::Field& field) {
  const auto found = values.find(field.name());
  return found == values.end() ? v1::Value::default_instance() : found->second;
}

void AppendValue(std::string& out, const v1::Value& value, const v1::Field& field) {
  if (value.has_text()) {
    AppendText(out, value.text());
  } else if (value.has_integer() || value.has_decimal()) {
    absl::StrAppend(&out, ScalarText(value), ",");
  } else {
    AppendText(out, CellText(value, field));
  }
}

}  // namespace

void AppendCsvHeader(std::string& out, const v1::Model& model) {
  AppendText(out, "id");
  for (const FieldPath& path : FieldPaths(model)) {
    if (path.shape != v1::SHAPE_GROUP) AppendText(out, path.Name());
  }
  AppendText(out, "_links");
  EndRow(out);
}

void AppendRecordCsv(std::string& out, const v1::Record& record, const v1::Model& model) {
  AppendText(out, record.id());
  for (const v1::Field& field : model.fields()) {
    const v1::Value& value = ValueOf(record.fields(), field);
    if (field.shape() != v1::SHAPE_GROUP) {
      AppendValue(out, value, field);
      continue;
    }
    for (const v1::Field& member : field.members()) {
      AppendValue(out, ValueOf(value.group().fields(), member), member);
    }
  }
  AppendText(out, absl::StrJoin(record.links(), "|"));
  EndRow(out);
}

void AppendLinksHeader(std::string& out) { out += "source,id,record\n"; }

void AppendLinkCsv(std::string& out, absl::string_view source, absl::string_view id,
                   absl::string_view record) {
  for (const absl::string_view cell : {source, id, record}) AppendText(out, cell);
  EndRow(out);
}

void AppendLinksCsv(std::string& out, const v1::Record& record) {
  for (const absl::string_view link : record.links()) {
    const size_t colon = link.find(':');
    AppendLinkCsv(out, link.substr(0, colon), link.substr(colon + 1), record.id());
  }
}

}  // namespace ingot::formats
