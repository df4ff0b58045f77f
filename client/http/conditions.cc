#include "client/http/conditions.h"

#include <xxhash.h>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "client/formats/characters.h"

namespace ingot::http {

std::string ETag(absl::string_view record, int64_t version, absl::string_view body) {
  std::string tag = absl::StrCat("\"", record, ".", version);
  if (!body.empty()) absl::StrAppend(&tag, ".", absl::Hex(XXH3_64bits(body.data(), body.size())));
  return tag + "\"";
}

bool HasCopy(const Request& request, absl::string_view tag) {
  for (absl::string_view held : absl::StrSplit(request.Header("if-none-match"), ',')) {
    held = absl::StripPrefix(absl::StripAsciiWhitespace(held), "W/");
    if (held == tag || held == "*") return true;
  }
  return false;
}

std::vector<int64_t> VersionsToMatch(const Request& request, absl::string_view record) {
  std::vector<int64_t> versions;
  for (absl::string_view tag : absl::StrSplit(request.Header("if-match"), ',')) {
    tag = absl::StripAsciiWhitespace(tag);
    int64_t version = 0;
    if (absl::ConsumePrefix(&tag, absl::StrCat("\"", record, ".")) &&
        absl::SimpleAtoi(tag.substr(0, tag.find_first_of(".\"")), &version) && version > 0) {
      versions.push_back(version);
    }
  }
  return versions;
}

absl::StatusOr<std::string> RequestId(const Request& request) {
  std::string key = request.Header("idempotency-key");
  if (key.size() <= limits::kIdempotencyKeyBytes && formats::IsUtf8(key)) return key;
  return absl::InvalidArgumentError(absl::StrCat("an Idempotency-Key is UTF-8 text of up to ",
                                                 limits::kIdempotencyKeyBytes, " bytes"));
}

}  // namespace ingot::http
