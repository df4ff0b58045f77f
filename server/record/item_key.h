// An item's key: the canonical values of its key members, joined. They are stored nowhere else.
#pragma once

#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"

namespace ingot {

// A byte that UTF-8 never uses.
inline constexpr char kKeySeparator = '\xFF';

inline absl::InlinedVector<absl::string_view, 4> SplitKey(absl::string_view key) {
  absl::InlinedVector<absl::string_view, 4> parts;
  for (const absl::string_view part : absl::StrSplit(key, kKeySeparator)) parts.push_back(part);
  return parts;
}

template <class Parts>
std::string JoinKey(const Parts& parts) {
  return absl::StrJoin(parts, absl::string_view(&kKeySeparator, 1));
}

// For people.
inline std::string ShowKey(absl::string_view key) { return absl::StrJoin(SplitKey(key), ", "); }

}  // namespace ingot
