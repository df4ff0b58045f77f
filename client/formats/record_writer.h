// A whole file of records, in any format of an export.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "client/formats/record_xml.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/record.pb.h"

namespace ingot::formats {

// Add each record, then End.
class RecordWriter {
 public:
  // `format` is `jsonl`, `csv`, `xml` or `links`, and `source` the `src` of an XML batch, if any.
  RecordWriter(std::string& out, absl::string_view format, v1::Model model,
               absl::string_view source = "");

  void Add(const v1::Record& record);
  void End();

  const v1::Model& model() const { return model_; }

 private:
  std::string& out_;
  const std::string format_;
  const v1::Model model_;
  XmlBatchWriter xml_;
};

}  // namespace ingot::formats
