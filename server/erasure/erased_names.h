// Finding the names of erased entities in what stays.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "server/erasure/footprint.h"

namespace ingot {

// The footprint must outlive it.
class ErasedNames {
 public:
  explicit ErasedNames(const Footprint& footprint);

  // Whether `source:id` meant an erased entity at that point of the log.
  bool HadAt(absl::string_view name, uint64_t sequence) const;
  // Whether it means one today.
  bool Has(absl::string_view name) const;

  // Puts a mark in the place of each such `source:id` in free text. Returns whether there was one.
  bool Redact(std::string& text) const;

 private:
  // The length of the name that `text` starts with, or 0.
  size_t NameAtStart(absl::string_view text) const;

  absl::flat_hash_map<absl::string_view, std::vector<const ErasedName*>> by_text_;
  std::set<size_t, std::greater<>> lengths_;
};

// What stands where an erased entity's name stood.
inline constexpr absl::string_view kErasedMark = "(erased)";

}  // namespace ingot
