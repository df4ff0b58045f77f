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
#include "server/hub/blocks.h"

namespace ingot {

// The transaction and the footprint must outlive it.
class ErasedNames {
 public:
  ErasedNames(Transaction& txn, const Footprint& footprint);

  // Whether `source:id` meant an erased entity at that point of the log.
  bool HadAt(absl::string_view name, uint64_t sequence) const;
  // Whether it means one today.
  bool Has(absl::string_view name) const;

  // Puts a mark in the place of each such `source:id` in free text. Returns whether there was one.
  // The index must be loaded.
  bool Redact(std::string& text) const;

 private:
  // The length of the name that `text` starts with, or 0.
  size_t NameAtStart(absl::string_view text) const;
  // Whether the name at that place is only a part of another entity's, as `crm:1` of `crm:1-2`.
  bool IsWithinAnother(absl::string_view text, size_t at, size_t length) const;

  Transaction& txn_;
  absl::flat_hash_map<absl::string_view, std::vector<const ErasedName*>> by_text_;
  std::set<size_t, std::greater<>> lengths_;
};

}  // namespace ingot
