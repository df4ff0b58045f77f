// Tells another email address from a slip in the same one.
#pragma once

#include "absl/strings/string_view.h"
#include "server/learn/population.h"

namespace ingot::learn {

inline absl::string_view Mailbox(absl::string_view email) {
  return email.substr(0, email.find('@'));
}

// Providers number the people who ask for one mailbox, as in ann.lee3 and ann.lee31.
bool NumberedApart(absl::string_view a, absl::string_view b);

// Whether both mailboxes of an email comparison have no letters but the two sides' names and
// initials. Their likeness then only says again what the names do.
bool BothSpellNames(const Extractor& extractor, size_t comparison, const Subject& a,
                    const Subject& b);

}  // namespace ingot::learn
