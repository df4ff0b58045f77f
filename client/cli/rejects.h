// The file of quarantined rows.
#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/cli/output.h"
#include "client/formats/decoder.h"
#include "client/formats/entity_reader.h"

namespace ingot::cli {

// Rows keep their text, format and encoding, so the options that read them once read them again.
class Rejects {
 public:
  // `encoding` is empty for UTF-8.
  absl::Status Open(const std::string& path, formats::Frame frame, const std::string& encoding);

  void Add(absl::string_view row);
  absl::Status Flush() { return out_.Flush(); }
  absl::Status Finish();

 private:
  void Append(absl::string_view text);

  Output out_;
  formats::Frame frame_;
  std::unique_ptr<formats::Decoder> encoder_;
  bool empty_ = true;
};

}  // namespace ingot::cli
