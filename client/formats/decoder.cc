#include "client/formats/decoder.h"

#include <unicode/unistr.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"

namespace ingot::formats {

absl::StatusOr<std::unique_ptr<Decoder>> Decoder::Open(const std::string& from,
                                                       const std::string& to) {
  auto decoder = std::make_unique<Decoder>();
  UErrorCode error = U_ZERO_ERROR;
  decoder->from_.adoptInstead(ucnv_open(from.c_str(), &error));
  decoder->to_.adoptInstead(ucnv_open(to.c_str(), &error));
  ucnv_setToUCallBack(decoder->from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &error);
  if (U_FAILURE(error)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--encoding ", Quoted(from == "UTF-8" ? to : from),
                     " is unknown; try a name such as windows-1252 or utf-16"));
  }
  return decoder;
}

bool Decoder::Append(absl::string_view bytes, std::string& text) {
  const char* source = bytes.data();
  UErrorCode error = U_ZERO_ERROR;
  do {
    std::array<char, 16384> piece;
    char* target = piece.data();
    error = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, piece.data() + piece.size(), &source,
                   bytes.data() + bytes.size(), pivot_.data(), &pivot_source_, &pivot_target_,
                   pivot_.data() + pivot_.size(), std::exchange(fresh_, false), bytes.empty(),
                   &error);
    text.append(piece.data(), target);
  } while (error == U_BUFFER_OVERFLOW_ERROR);
  if (U_SUCCESS(error)) return true;
  icu::UnicodeString(pivot_source_, static_cast<int32_t>(pivot_target_ - pivot_source_))
      .toUTF8String(text);
  return false;
}

}  // namespace ingot::formats
