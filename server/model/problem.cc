#include "server/model/problem.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace ingot {
namespace {

// Keeps the results of a whole batch within one message.
constexpr size_t kQuotedBytes = 200;

}  // namespace

std::string Problem::Message() const {
  std::string message = field;
  if (!value.empty()) absl::StrAppend(&message, message.empty() ? "\"" : " \"", value, "\"");
  absl::StrAppend(&message, message.empty() ? "" : " ", detail);
  return message;
}

Problem MakeProblem(v1::Cause cause, absl::string_view field, absl::string_view value,
                    absl::string_view detail) {
  return {cause, Shorten(field, kQuotedBytes), Shorten(value, kQuotedBytes),
          Shorten(detail, 2 * kQuotedBytes)};
}

}  // namespace ingot
