// Where results and messages go.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ingot::cli {

// Text for standard output or a file. Nothing is written until Flush.
class Output {
 public:
  Output() = default;  // Standard output.
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Writes to this file instead, emptying it. `-` is standard output.
  absl::Status Open(const std::string& path);

  // The text that is waiting. Append to it.
  std::string& text() { return text_; }

  // On a terminal, control characters other than line feeds are shown as escapes.
  absl::Status Flush();

 private:
  int descriptor_ = 1;
  bool owned_ = false;
  std::string name_ = "standard output";
  std::string text_;
};

// Writes a message and a line end to standard error, with control characters escaped.
void Say(absl::string_view message);

}  // namespace ingot::cli
