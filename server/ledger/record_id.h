// Record ids, such as "r3k9x0c2m7qvad": a record's number, scrambled with the domain's secret. So
// an id says nothing about its record, and finding the record needs no index.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "server/match/key_hasher.h"
#include "server/record/entity.h"

namespace ingot {

std::string FormatRecordId(const KeyHasher& hasher, RecordNumber number);

// None for text that this domain would never give out.
std::optional<RecordNumber> ParseRecordId(const KeyHasher& hasher, absl::string_view id);

}  // namespace ingot
