// Model numbers, sizes and versions: the few characters that tell a title from its siblings'.
#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "server/learn/features.h"

namespace ingot::learn {

// The hash of a word of prose. A `code` is all that stands between two spaces, less punctuation,
// and has a digit. Its hash tells its length, so that it can be sought in another text.
uint32_t HashWord(absl::string_view word, bool is_code);

// Whether each has a code where the other has a different one, as "Q 300" and "Q 320" do. A code
// that one side leaves out or punctuates differently is no clash.
bool CodesClash(Value a, Value b);

}  // namespace ingot::learn
