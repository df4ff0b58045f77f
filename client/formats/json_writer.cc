#include "client/formats/json_writer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/formats/values.h"

namespace ingot::formats {

namespace {

// Whether `text` surely needs no escapes.
bool IsPlainAscii(absl::string_view text) {
  unsigned odd = 0;
  for (const unsigned char byte : text) {
    odd |= unsigned{byte < 0x20} | unsigned{byte >= 0x7F} | unsigned{byte == '"'} |
           unsigned{byte == '\\'};
  }
  return odd == 0;
}

// Grows `out` once, where most of the time would go in growing it piece by piece.
void AppendQuoted(std::string& out, bool comma, absl::string_view plain, bool colon) {
  const size_t start = out.size();
  out.append(size_t{comma} + plain.size() + 2 + size_t{colon}, '"');
  if (comma) out[start] = ',';
  std::copy(plain.begin(), plain.end(), &out[start + size_t{comma} + 1]);
  if (colon) out.back() = ':';
}

}  // namespace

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
  if (IsPlainAscii(name)) {
    AppendQuoted(out_, after_value_, name, /*colon=*/true);
  } else {
    Text(name);
    out_ += ':';
  }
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
  if (IsPlainAscii(text)) {
    AppendQuoted(out_, std::exchange(after_value_, true), text, /*colon=*/false);
    return *this;
  }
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
