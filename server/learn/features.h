// Features: an entity's values in the compact form in which they are compared.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "server/learn/kind.h"

namespace ingot::learn {

inline constexpr size_t kMaxComparisons = 16;
inline constexpr size_t kMaxPooledFields = 8;  // In one comparison.

// Numbers side by side in bytes that may not be aligned.
template <class T>
class Packed {
 public:
  explicit Packed(absl::string_view bytes = {}) : bytes_(bytes) {}
  size_t size() const { return bytes_.size() / sizeof(T); }
  T operator[](size_t i) const {
    T number;
    std::memcpy(&number, bytes_.data() + i * sizeof(T), sizeof(T));
    return number;
  }

 private:
  absl::string_view bytes_;
};

// What an entity holds for one comparison. A view of its features, which start with the end of
// each value's bytes. Those are a hash, two sizes, the text, the words and the triples.
class Value {
 public:
  Value(absl::string_view features, size_t comparison) {
    const Packed<uint16_t> bounds(features);
    bytes_ = {features.data() + bounds[comparison],
              static_cast<size_t>(bounds[comparison + 1] - bounds[comparison])};
  }

  // A missing value has none of the parts below.
  bool missing() const { return bytes_.empty(); }

  uint32_t hash() const { return Packed<uint32_t>(bytes_)[0]; }
  // Without spaces and punctuation, unless it is a number or an email address.
  absl::string_view text() const { return {bytes_.data() + kHeadBytes, Byte(4)}; }
  // Sorted hashes, for kinds that have words.
  Packed<uint32_t> words() const { return Packed<uint32_t>({text().end(), WordBytes()}); }
  // Sorted hashes of each three characters in a row, for prose.
  Packed<uint16_t> triples() const {
    return Packed<uint16_t>(bytes_.substr(kHeadBytes + Byte(4) + WordBytes()));
  }

 private:
  static constexpr size_t kHeadBytes = 6;

  size_t Byte(size_t at) const { return static_cast<uint8_t>(bytes_[at]); }
  size_t WordBytes() const { return Byte(5) * sizeof(uint32_t); }

  absl::string_view bytes_;
};

// What one comparison reads. Several fields are read as one text.
struct Input {
  Kind kind;
  std::vector<std::string> fields;

  bool operator==(const Input&) const = default;
};

// Immutable, so any thread may use it. Equal extractors make the same features, so stored features
// outlive a change of weights, thresholds or keys.
class Extractor {
 public:
  Extractor() = default;
  explicit Extractor(std::vector<Input> inputs);

  const std::vector<Input>& inputs() const { return inputs_; }
  size_t size() const { return inputs_.size(); }
  Kind kind(size_t comparison) const { return inputs_[comparison].kind; }
  bool Has(bool (*is_of_sort)(Kind)) const;

  // The fields of all inputs, in order.
  const std::vector<std::string>& fields() const { return fields_; }

  // `values` has valid UTF-8 for each of fields(), empty where missing. The result holds the
  // values, folded, so it is as personal as they are.
  std::string Extract(absl::Span<const absl::string_view> values) const;

  bool operator==(const Extractor&) const = default;

 private:
  std::vector<Input> inputs_;
  std::vector<std::string> fields_;
};

}  // namespace ingot::learn
