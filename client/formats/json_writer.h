// Appends compact JSON to a string, and minds the commas.
#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace ingot::formats {

// Text must be UTF-8. Every control character is escaped, so the result is safe on a terminal.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  // `bracket` is one of `{[` to open, and one of `}]` to close.
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  // Closes the outermost object and its line.
  void EndLine();

  JsonWriter& Key(absl::string_view name);
  JsonWriter& Text(absl::string_view text);
  JsonWriter& TextOrNull(absl::string_view text) { return text.empty() ? Null() : Text(text); }
  JsonWriter& Number(int64_t number) { return Literal(absl::AlphaNum(number).Piece()); }
  JsonWriter& Real(double number);  // Null unless it is finite.
  JsonWriter& Boolean(bool value) { return Literal(value ? "true" : "false"); }
  JsonWriter& Null() { return Literal("null"); }

  template <typename Range>
  JsonWriter& Texts(const Range& texts) {
    Open('[');
    for (const auto& text : texts) Text(text);
    return Close(']');
  }

 private:
  JsonWriter& Literal(absl::string_view literal);
  void StartValue();

  std::string& out_;
  bool after_value_ = false;
};

}  // namespace ingot::formats
