// The stored form of values: varints and counted bytes, in the order in which a type's Code
// function names its members. One function serves both directions, so they cannot drift apart:
//
//   template <class Io> void Code(Io& io, Cell& cell) { io(cell.field, cell.value, cell.from); }
//
// Protocol Buffers would cost an object and a copy for each of a record's many small parts.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/record/moment.h"

namespace ingot {

// The first byte of each stored value. A change to any Code function needs a new one.
inline constexpr uint8_t kValueFormat = 1;

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

namespace archive_internal {

// Statements of one write share their moment, so most take this one byte.
enum MomentForm : uint8_t { kUnset, kAsBefore, kUntimed, kTimed };

}  // namespace archive_internal

class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) {}

  template <class... T>
  void operator()(const T&... values) {
    (Put(values), ...);
  }

  // For hashes, which a varint would lengthen.
  void Fixed(uint64_t value) { out_.append(reinterpret_cast<const char*>(&value), sizeof value); }

 private:
  template <Number T>
  void Put(const T& number) {
    protozero::add_varint_to_buffer(&out_, static_cast<uint64_t>(number));
  }
  void Put(const std::string& bytes) {
    Put(bytes.size());
    out_.append(bytes);
  }
  void Put(const Moment& moment) {
    using enum archive_internal::MomentForm;
    if (!moment.happened()) return Put(kUnset);
    if (moment == last_) return Put(kAsBefore);
    Put(moment.time == moment.arrival ? kUntimed : kTimed);
    Put(protozero::encode_zigzag64(moment.arrival - last_.arrival));
    if (moment.time != moment.arrival) Put(protozero::encode_zigzag64(moment.time));
    last_ = moment;
  }
  template <class T>
  void Put(const std::vector<T>& values) {
    Put(values.size());
    for (const T& value : values) Put(value);
  }
  template <class T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <class T>
  void Put(const T& value) {
    Code(*this, const_cast<T&>(value));
  }

  std::string& out_;
  Moment last_ = {0, 0};
};

// Throws protozero::exception on bytes that no Encoder wrote; Decode() catches it.
class Decoder {
 public:
  explicit Decoder(absl::string_view bytes) : at_(bytes.begin()), end_(bytes.end()) {}

  template <class... T>
  void operator()(T&... values) {
    (Get(values), ...);
  }

  void Fixed(uint64_t& value) { std::memcpy(&value, Take(sizeof value).data(), sizeof value); }

 private:
  uint64_t Varint() { return protozero::decode_varint(&at_, end_); }
  size_t Within(uint64_t count) const {
    if (count > static_cast<size_t>(end_ - at_)) throw protozero::end_of_buffer_exception();
    return count;
  }
  absl::string_view Take(uint64_t count) {
    return {std::exchange(at_, at_ + Within(count)), count};
  }

  template <Number T>
  void Get(T& number) {
    number = static_cast<T>(Varint());
  }
  void Get(absl::string_view& bytes) { bytes = Take(Varint()); }
  void Get(std::string& bytes) {
    const absl::string_view view = Take(Varint());
    bytes.assign(view.data(), view.size());
  }
  void Get(Moment& moment) {
    using enum archive_internal::MomentForm;
    const uint64_t form = Varint();
    if (form >= kUntimed) {
      last_.arrival += protozero::decode_zigzag64(Varint());
      last_.time = form == kTimed ? protozero::decode_zigzag64(Varint()) : last_.arrival;
    }
    moment = form == kUnset ? Moment() : last_;
  }
  template <class T>
  void Get(std::vector<T>& values) {
    values.resize(Within(Varint()));
    for (T& value : values) Get(value);
  }
  template <class T>
  void Get(std::optional<T>& value) {
    value.reset();
    if (Varint() != 0) Get(value.emplace());
  }
  template <class T>
  void Get(T& value) {
    Code(*this, value);
  }

  const char* at_;
  const char* const end_;
  Moment last_ = {0, 0};
};

template <class... T>
std::string Encode(const T&... values) {
  // Grown once and reused, so that the result takes one allocation.
  thread_local std::string buffer;
  buffer.clear();
  Encoder encoder(buffer);
  encoder(kValueFormat, values...);
  return buffer;
}

// May read just the start of what Encode wrote.
template <class... T>
absl::Status Decode(absl::string_view bytes, T&... values) {
  try {
    Decoder decoder(bytes);
    uint8_t format = 0;
    decoder(format);
    if (format != kValueFormat) return absl::DataLossError("a stored value has an unknown format");
    decoder(values...);
    return absl::OkStatus();
  } catch (const protozero::exception&) {
    return absl::DataLossError("a stored value is damaged; restore the data folder from a backup");
  }
}

}  // namespace ingot
