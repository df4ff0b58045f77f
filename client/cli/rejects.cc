#include "client/cli/rejects.h"

#include <utility>

#include "base/status_macros.h"
#include "client/formats/characters.h"

namespace ingot::cli {

absl::Status Rejects::Open(const std::string& path, formats::Frame frame,
                           const std::string& encoding) {
  if (!encoding.empty()) {
    ASSIGN_OR_RETURN(encoder_, formats::Decoder::Open("UTF-8", encoding));
  }
  frame_ = std::move(frame);
  Append(frame_.head);
  return out_.Open(path);
}

void Rejects::Add(absl::string_view row) {
  if (!std::exchange(empty_, false)) Append(frame_.between);
  Append(row);
}

absl::Status Rejects::Finish() {
  if (!empty_ || !formats::Trim(frame_.tail).empty()) Append(frame_.tail);
  return Flush();
}

void Rejects::Append(absl::string_view text) {
  if (encoder_ == nullptr) {
    out_.text().append(text.data(), text.size());
  } else if (!text.empty()) {
    encoder_->Append(formats::MakeUtf8(text), out_.text());
  }
}

}  // namespace ingot::cli
