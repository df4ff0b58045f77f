#include "base/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace ingot {
namespace {

bool IsContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

}  // namespace

bool IsAscii(absl::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return bits < 0x80;
}

size_t CountChars(absl::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), IsContinuation);
}

std::string Shorten(absl::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && IsContinuation(text[max_bytes])) --max_bytes;
  return absl::StrCat(text.substr(0, max_bytes), "…");
}

std::string LooseName(absl::string_view name) {
  std::string loose = absl::AsciiStrToLower(name);
  std::replace_if(
      loose.begin(), loose.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
  return loose;
}

}  // namespace ingot
