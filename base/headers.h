// The gRPC metadata that both sides know.
#pragma once

namespace ingot {

// The least sequence that a read is to show. Without it, a read shows all that has been committed.
inline constexpr char kSequenceHeader[] = "ingot-sequence";

}  // namespace ingot
