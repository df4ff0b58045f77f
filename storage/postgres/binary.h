// PostgreSQL's binary forms of parameters and of COPY. Text and bytea are just their bytes.
#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace ingot::storage::postgres {

template <class Integer>
void AppendBigEndian(std::string& out, Integer number) {
  char bytes[sizeof number];
  for (size_t i = 0; i < sizeof number; ++i) {
    bytes[i] = static_cast<char>(number >> 8 * (sizeof number - 1 - i));
  }
  out.append(bytes, sizeof bytes);
}

inline void AppendSized(std::string& out, absl::string_view bytes) {
  AppendBigEndian<int32_t>(out, bytes.size());
  out.append(bytes.data(), bytes.size());
}

inline std::string Bigint(uint64_t number) {
  std::string bytes;
  AppendBigEndian(bytes, number);
  return bytes;
}

inline int64_t ReadNumber(absl::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(number);
}

template <class Strings>
std::string ByteaArray(const Strings& strings) {
  constexpr int32_t kByteaType = 17;
  std::string bytes;
  // Its dimensions, whether it has nulls, its type, its length and its first index.
  for (const int32_t word : {1, 0, kByteaType, static_cast<int32_t>(strings.size()), 1}) {
    AppendBigEndian(bytes, word);
  }
  for (const auto& each : strings) AppendSized(bytes, each);
  return bytes;
}

// The input of a COPY into a store's table.
class CopyInput {
 public:
  explicit CopyInput(uint64_t sequence) : sequence_(Bigint(sequence)) {}

  // A null `value` marks the key as deleted.
  void Add(absl::string_view key, const std::string* value) {
    AppendBigEndian<int16_t>(bytes_, 3);
    AppendSized(bytes_, sequence_);
    AppendSized(bytes_, key);
    value == nullptr ? AppendBigEndian<int32_t>(bytes_, -1) : AppendSized(bytes_, *value);
  }

  std::string Finish() && {
    AppendBigEndian<int16_t>(bytes_, -1);
    return std::move(bytes_);
  }

 private:
  static constexpr char kHeader[] = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0";

  const std::string sequence_;
  std::string bytes_{kHeader, sizeof kHeader - 1};
};

}  // namespace ingot::storage::postgres
