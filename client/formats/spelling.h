// Rewrites values from the ways that people and spreadsheets spell them to the one that the hub
// reads. Each function gives nothing for text that is not such a value.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "client/formats/read_options.h"

namespace ingot::formats {

// Whether `cell` starts as 2024-01-31 does. It is a quick look, not a check.
bool StartsWithIsoDate(absl::string_view cell);

// 2024-01-31 from 31/01/2024, 2024.1.31, 20240131, 31-Jan-2024 or January 31, 2024, perhaps with
// the time 00:00. A year of two digits is never read.
std::optional<std::string> RespellDate(absl::string_view text, Convention order);

// RFC 3339 from such a date and a time. A time with no offset is read in `zone`, if there is one
// and its clocks showed that time exactly once.
std::optional<std::string> RespellTimestamp(absl::string_view text, Convention order,
                                            const std::optional<absl::TimeZone>& zone);

// -1234.5 from -1,234.5, (1 234.5) or 1'234.5-, or from the same with a decimal comma.
std::optional<std::string> RespellNumber(absl::string_view text, Convention mark);

// `true` or `false` from yes, N, 1, WAHR and the like.
std::optional<std::string> RespellBoolean(absl::string_view text);

// Whether `text` is what a spreadsheet leaves of a long number, such as 1.23457E+18.
bool LostDigits(absl::string_view text);
// Whether such text is refused as a value of `type`.
bool NeedsEveryDigit(v1::FieldType type);

}  // namespace ingot::formats
