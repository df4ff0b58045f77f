// How alike two normalised values are, from 0 to 1. All measures count characters, not bytes.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "ingot/v1/model.pb.h"

namespace ingot {

// Rounded to four places, so that a score that is shown as reaching a threshold does. Exact and
// Soundex give 0 or 1, as do values longer than limits::kSimilarChars.
double Similarity(v1::Method method, absl::string_view a, absl::string_view b);

// The American Soundex code of folded text, such as "r163". Text with no Latin letter is its own.
std::string Soundex(absl::string_view text);

}  // namespace ingot
