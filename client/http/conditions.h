// The headers that make a request conditional or safe to repeat.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/http/message.h"

namespace ingot::http {

// `"RECORD.VERSION"`, with a third part if a `body` is given. That is its digest, since a renamed
// field or a merged reference changes how a record reads and makes no version.
std::string ETag(absl::string_view record, int64_t version, absl::string_view body = "");

// Whether If-None-Match names `tag`.
bool HasCopy(const Request& request, absl::string_view tag);

// The versions of `record` that If-Match names.
std::vector<int64_t> VersionsToMatch(const Request& request, absl::string_view record);

// The Idempotency-Key, or empty text. It leaves room for the number of a batch's part.
absl::StatusOr<std::string> RequestId(const Request& request);

}  // namespace ingot::http
