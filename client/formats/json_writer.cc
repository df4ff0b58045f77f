#include "client/formats/json_writer.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/formats/values.h"

namespace ingot::formats {

void JsonWriter::StartValue() {
  if (std::exchange(after_value_, true)) out_ += ',';
}

JsonWriter& JsonWriter::Open(char bracket) {
  StartValue();
  out_ += bracket;
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  out_ += bracket;
  after_value_ = true;
  return *this;
}

void JsonWriter::EndLine() {
  out_ += "}\n";
  after_value_ = false;
}

JsonWriter& JsonWriter::Key(absl::string_view name) {
  Text(name);
  out_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Literal(absl::string_view literal) {
  StartValue();
  out_.append(literal.data(), literal.size());
  return *this;
}

JsonWriter& JsonWriter::Real(double number) {
  return std::isfinite(number) ? Literal(ShortestText(number)) : Null();
}

JsonWriter& JsonWriter::Text(absl::string_view text) {
  StartValue();
  out_ += '"';
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // U+0080 to U+009F are controls too.
    const bool wide_control =
        byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (byte >= 0x20 && byte != '"' && byte != '\\' && byte != 0x7F && !wide_control) continue;
    out_.append(text.data() + copied, at - copied);
    if (wide_control) ++at;
    if (byte == '"' || byte == '\\' || byte == '\n') {
      out_ += {'\\', byte == '\n' ? 'n' : text[at]};
    } else {
      absl::StrAppendFormat(&out_, "\\u%04x", static_cast<unsigned char>(text[at]));
    }
    copied = at + 1;
  }
  out_.append(text.data() + copied, text.size() - copied);
  out_ += '"';
  return *this;
}

}  // namespace ingot::formats
