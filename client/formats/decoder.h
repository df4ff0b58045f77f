// Turns text in a named encoding into UTF-8, or back.
#pragma once

#include <unicode/ucnv.h>

#include <array>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ingot::formats {

class Decoder {
 public:
  // Each is any name that ICU knows.
  static absl::StatusOr<std::unique_ptr<Decoder>> Open(const std::string& from,
                                                       const std::string& to = "UTF-8");

  // Appends the next piece of the stream to `text`; an empty piece ends it. False at bytes that
  // the encoding lacks, with all before them appended.
  bool Append(absl::string_view bytes, std::string& text);

  // Starts a new stream.
  void Reset() { fresh_ = true; }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  bool fresh_ = true;
};

}  // namespace ingot::formats
