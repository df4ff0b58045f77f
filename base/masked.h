// How a value that its reader may not see is written where only text fits.
#pragma once

namespace ingot {

// No write takes this text as a value, so an export of masked values cannot be loaded back.
inline constexpr char kMaskedText[] = "[[masked]]";

}  // namespace ingot
