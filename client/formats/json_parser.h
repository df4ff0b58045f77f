// Turns JSON text into the API's messages. Numbers keep all their digits.
#pragma once

#include <memory>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/formats/read_options.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

// Keeps its buffers from one text to the next. Not thread-safe.
class JsonParser {
 public:
  JsonParser();
  // Honours the id column and the targets of `options`.
  JsonParser(const v1::Model& model, const ReadOptions& options);
  ~JsonParser();

  // After an error `entity` is incomplete, but has its source and id if they could be read.
  absl::Status ParseEntity(absl::string_view text, v1::Entity& entity);

  // Reads an array or an object as one field's value.
  absl::Status ParseValue(absl::string_view text, v1::Value& value);

 private:
  class Impl;  // Keeps simdjson's large header to one file.
  std::unique_ptr<Impl> impl_;
};

}  // namespace ingot::formats
