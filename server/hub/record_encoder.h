// Records straight into the wire form of v1::Record. For a stream of many, since to build each as
// a message, with its maps, takes most of an export's time.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>

#include "absl/strings/string_view.h"
#include "server/hub/presenter.h"

namespace ingot {

// What it gives parses to just what the presenter shows. Not thread-safe.
class RecordEncoder {
 public:
  explicit RecordEncoder(const Presenter& presenter) : presenter_(presenter) {}

  // Presenter::Show and ShowLinks. The bytes last until the next call.
  const std::string& Encode(const Record& record);
  const std::string& EncodeLinks(const Record& record);

 private:
  using Writer = protozero::pbf_writer;

  void AddScalar(Writer& out, int tag, const Field& field, absl::string_view text);
  void AddNamed(Writer& out, int tag, const Field& field, absl::string_view text);
  void AddGroup(Writer& out, const Field& group, const Golden& golden);
  void AddCollection(Writer& out, const Field& field, const Collection& collection);

  const Presenter& presenter_;
  std::string bytes_;
  // Reused, with the memory that they have.
  v1::Record heading_;
  v1::Value value_;
  std::string value_bytes_;
};

}  // namespace ingot
