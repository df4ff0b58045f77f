#include "client/formats/record_xml.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/formats/xml_escapes.h"

namespace ingot::formats {
namespace {

// A parser would read a bare carriage return as a line feed.
std::string WithReferences(absl::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"\r", "&#13;"}});
}

}  // namespace

void XmlBatchWriter::Start(absl::string_view source) {
  out_ += "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<batch";
  if (!source.empty()) absl::StrAppend(&out_, " src=\"", WithReferences(source), "\"");
  out_ += ">\n";
}

void XmlBatchWriter::Add(const v1::Record& record, const v1::Model& model) {
  const std::string& tag = Tag(model.domain());
  absl::StrAppend(&out_, "<", tag, ">");
  AddText("id", record.id());
  AddMembers(record.fields(), model.fields());
  absl::StrAppend(&out_, "</", tag, ">\n");
}

void XmlBatchWriter::End() { out_ += "</batch>\n"; }

void XmlBatchWriter::AddMembers(const Values& values, const FieldList& fields) {
  ForEachValue(values, fields,
               [&](auto& name, auto& value, auto& field) { AddValue(name, value, field); });
}

void XmlBatchWriter::AddValue(const std::string& name, const v1::Value& value,
                              const v1::Field& field) {
  const std::string& tag = Tag(name);
  if (!value.has_group() && !value.has_collection()) return AddText(tag, ScalarText(value));
  absl::StrAppend(&out_, "<", tag, ">");
  AddMembers(value.group().fields(), field.members());
  for (const v1::Item& item : value.collection().items()) {
    if (item.has_value()) {
      AddText("item", ScalarText(item.value()));
      continue;
    }
    out_ += "<item>";
    AddMembers(item.fields(), field.members());
    out_ += "</item>";
  }
  absl::StrAppend(&out_, "</", tag, ">");
}

void XmlBatchWriter::AddText(absl::string_view tag, absl::string_view text) {
  if (NeedsXmlEscapes(text)) {
    absl::StrAppend(&out_, "<", tag, " ", kXmlEscapedAttribute, "=\"true\">",
                    WithReferences(EscapeXmlText(text)), "</", tag, ">");
  } else {
    absl::StrAppend(&out_, "<", tag, ">", WithReferences(text), "</", tag, ">");
  }
}

const std::string& XmlBatchWriter::Tag(const std::string& name) {
  const auto [tag, fresh] = tags_.try_emplace(name);
  if (fresh) tag->second = EscapeXmlName(name);
  return tag->second;
}

}  // namespace ingot::formats
