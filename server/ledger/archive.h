// The stored form of values: varints and counted bytes, in the order in which a type's Code
// function names its members. One function serves both directions, so they cannot drift apart:
//
//   template <class Io> void Code(Io& io, Cell& cell) { io(cell.field, cell.value); }
//
// Each stored byte is checksummed and copied several times over, so the form leaves out what a
// record says twice. Protocol Buffers would cost an object for each of its many small parts too.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <protozero/varint.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/record/moment.h"

namespace ingot {

// The first byte of each stored value. A change to any Code function needs a new one.
inline constexpr uint8_t kValueFormat = 1;

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// Kinds of number that lie close to the last of their kind, and are stored as the difference.
enum class Series { kTime, kEntity, kRecord };

template <Series kSeries, class T>
struct Near {
  T& number;
};

template <Series kSeries, class T>
Near<kSeries, T> In(T& number) {
  return {number};
}

// What both directions know of the values so far.
class ArchiveContext {
 protected:
  // Statements of one write share their moment, so most take no more than this.
  enum MomentForm : uint8_t { kUnset, kAsBefore, kUntimed, kTimed, kMomentForms };

  uint64_t& Last(Series series) { return series_[static_cast<size_t>(series)]; }

  Moment last_moment_;

 private:
  std::array<uint64_t, 3> series_ = {};
};

// What it is given must stay unchanged for as long as it lives.
class Encoder : ArchiveContext {
 public:
  // Writes over `buffer`, and grows it as needed.
  explicit Encoder(std::string& buffer) : buffer_(buffer) {}

  template <class... T>
  void operator()(const T&... values) {
    (Put(values), ...);
  }

  // For hashes, which a varint would lengthen.
  void Fixed(uint64_t value) { Append(&value, sizeof value); }

  absl::string_view written() const { return {buffer_.data(), size_}; }

 private:
  char* Room(size_t bytes) {
    if (buffer_.size() < size_ + bytes) [[unlikely]]
      buffer_.resize(2 * (size_ + bytes));
    return buffer_.data() + size_;
  }
  void Append(const void* bytes, size_t count) {
    std::memcpy(Room(count), bytes, count);
    size_ += count;
  }

  template <Number T>
  void Put(const T& number) {
    size_ += protozero::add_varint_to_buffer(Room(protozero::max_varint_length),
                                             static_cast<uint64_t>(number));
  }
  template <Series kSeries, class T>
  void Put(const Near<kSeries, T>& near) {
    const uint64_t number = near.number;
    Put(protozero::encode_zigzag64(number - std::exchange(Last(kSeries), number)));
  }
  // Twice the length and the bytes; or, for a text that came before, twice its ordinal plus one.
  void Put(const std::string& text) {
    if (text.empty()) return Put(0);
    Seen& seen = seen_[(text.size() * 7 + text.front() * 3UL + text.back()) % seen_.size()];
    if (seen.text != nullptr && *seen.text == text) return Put(2 * seen.ordinal + 1);
    seen = {&text, texts_++};
    Put(2 * text.size());
    Append(text.data(), text.size());
  }
  static MomentForm FormOf(const Moment& moment, const Moment& last) {
    if (!moment.happened()) return kUnset;
    if (moment == last) return kAsBefore;
    return moment.time == moment.arrival ? kUntimed : kTimed;
  }
  void Put(const Moment& moment, MomentForm form) {
    if (form < kUntimed) return;
    Put(In<Series::kTime>(moment.arrival));
    if (form == kTimed) Put(protozero::encode_zigzag64(moment.time));
    last_moment_ = moment;
  }
  void Put(const Moment& moment) {
    const MomentForm form = FormOf(moment, last_moment_);
    Put(form);
    Put(moment, form);
  }
  void Put(const Stamp& stamp) {
    const MomentForm since = FormOf(stamp.since, last_moment_);
    const MomentForm confirmed = FormOf(stamp.confirmed, stamp.since);
    Put(since * kMomentForms + confirmed);
    Put(stamp.since, since);
    Put(stamp.confirmed, confirmed);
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

  struct Seen {
    const std::string* text = nullptr;
    size_t ordinal = 0;
  };

  std::string& buffer_;
  size_t size_ = 0;
  std::array<Seen, 64> seen_;  // The latest text of each hash. A miss only costs bytes.
  size_t texts_ = 0;
};

// Throws protozero::exception on bytes that no Encoder wrote; Decode() catches it.
class Decoder : ArchiveContext {
 public:
  explicit Decoder(absl::string_view bytes) : at_(bytes.begin()), end_(bytes.end()) {}

  template <class... T>
  void operator()(T&&... values) {
    (Get(values), ...);
  }

  void Fixed(uint64_t& value) { std::memcpy(&value, Take(sizeof value).data(), sizeof value); }

 private:
  static size_t Checked(uint64_t number, size_t most) {
    if (number > most) throw protozero::end_of_buffer_exception();
    return number;
  }
  uint64_t Varint() { return protozero::decode_varint(&at_, end_); }
  absl::string_view Take(uint64_t count) {
    return {std::exchange(at_, at_ + Checked(count, end_ - at_)), count};
  }

  template <Number T>
  void Get(T& number) {
    number = static_cast<T>(Varint());
  }
  template <Series kSeries, class T>
  void Get(Near<kSeries, T>& near) {
    near.number = static_cast<T>(Last(kSeries) += protozero::decode_zigzag64(Varint()));
  }
  void Get(absl::string_view& text) {
    const uint64_t head = Varint();
    if (head % 2 == 1) {
      text = texts_[Checked(head / 2 + 1, texts_.size()) - 1];
    } else {
      text = head == 0 ? "" : texts_.emplace_back(Take(head / 2));
    }
  }
  void Get(std::string& text) {
    absl::string_view view;
    Get(view);
    text.assign(view.data(), view.size());
  }
  Moment GetMoment(uint64_t form) {
    if (form >= kUntimed) {
      (*this)(In<Series::kTime>(last_moment_.arrival));
      last_moment_.time =
          form == kTimed ? protozero::decode_zigzag64(Varint()) : last_moment_.arrival;
    }
    return form == kUnset ? Moment() : last_moment_;
  }
  void Get(Moment& moment) { moment = GetMoment(Varint()); }
  void Get(Stamp& stamp) {
    const uint64_t forms = Varint();
    stamp.since = GetMoment(forms / kMomentForms);
    stamp.confirmed = GetMoment(forms % kMomentForms);
  }
  template <class T>
  void Get(std::vector<T>& values) {
    const uint64_t count = Varint();
    values.resize(Checked(count, end_ - at_));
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
  absl::InlinedVector<absl::string_view, 64> texts_;
};

template <class... T>
std::string Encode(const T&... values) {
  // Grown once and reused, so that the result takes one allocation.
  thread_local std::string buffer;
  Encoder encoder(buffer);
  encoder(kValueFormat, values...);
  return std::string(encoder.written());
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
