#include "client/http/target.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"

namespace ingot::http {
namespace {

using formats::Quoted;
using TwoParts = std::pair<absl::string_view, absl::string_view>;

// `plus` is what a `+` stands for.
absl::StatusOr<std::string> PercentDecoded(absl::string_view text, char plus) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const absl::string_view hex = text.substr(at + 1, 2);
    if (hex.size() < 2 || !absl::ascii_isxdigit(hex[0]) || !absl::ascii_isxdigit(hex[1])) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(text), " has a % that starts no escape; write it as %25"));
    }
    decoded += absl::HexStringToBytes(hex);
    at += 2;
  }
  if (formats::IsUtf8(decoded)) return decoded;
  return absl::InvalidArgumentError(absl::StrCat(Quoted(text), " does not decode to UTF-8"));
}

}  // namespace

absl::StatusOr<Target> ParseTarget(absl::string_view text) {
  const TwoParts halves = absl::StrSplit(text, absl::MaxSplits('?', 1));
  Target target;
  for (const absl::string_view segment : absl::StrSplit(halves.first, '/')) {
    ASSIGN_OR_RETURN(target.segments.emplace_back(), PercentDecoded(segment, '+'));
  }
  for (const absl::string_view pair : absl::StrSplit(halves.second, '&', absl::SkipEmpty())) {
    const TwoParts parts = absl::StrSplit(pair, absl::MaxSplits('=', 1));
    ASSIGN_OR_RETURN(const std::string name, PercentDecoded(parts.first, ' '));
    if (target.query.contains(name)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the parameter ", Quoted(name), " is given twice"));
    }
    ASSIGN_OR_RETURN(target.query[name], PercentDecoded(parts.second, ' '));
  }
  return target;
}

std::optional<Parameters> MatchPath(absl::string_view pattern, const Target& target) {
  const std::vector<absl::string_view> parts = absl::StrSplit(pattern, '/');
  if (parts.size() != target.segments.size()) return std::nullopt;
  Parameters found;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string& segment = target.segments[i];
    if (absl::string_view name = parts[i]; absl::ConsumePrefix(&name, "{") && !segment.empty()) {
      found[std::string(absl::StripSuffix(name, "}"))] = segment;
    } else if (parts[i] != segment) {
      return std::nullopt;
    }
  }
  return found;
}

}  // namespace ingot::http
