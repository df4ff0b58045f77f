// Records as an XML batch that loads back to the same values.
#pragma once

#include <string>

#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "client/formats/values.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/record.pb.h"

namespace ingot::formats {

// Start, Add each record, then End.
class XmlBatchWriter {
 public:
  explicit XmlBatchWriter(std::string& out) : out_(out) {}

  // The batch has no `src` if `source` is empty.
  void Start(absl::string_view source);
  // A record is a line, and its id is the entity's.
  void Add(const v1::Record& record, const v1::Model& model);
  void End();

 private:
  void AddMembers(const Values& values, const FieldList& fields);
  void AddValue(const std::string& name, const v1::Value& value, const v1::Field& field);
  void AddText(absl::string_view tag, absl::string_view text);
  const std::string& Tag(const std::string& name);

  std::string& out_;
  absl::node_hash_map<std::string, std::string> tags_;
};

}  // namespace ingot::formats
