#include "client/formats/record_writer.h"

#include <utility>

#include "client/formats/record_csv.h"
#include "client/formats/record_json.h"

namespace ingot::formats {

RecordWriter::RecordWriter(std::string& out, absl::string_view format, v1::Model model,
                           absl::string_view source)
    : out_(out), format_(format), model_(std::move(model)), xml_(out) {
  if (format_ == "csv") AppendCsvHeader(out_, model_);
  if (format_ == "links") AppendLinksHeader(out_);
  if (format_ == "xml") xml_.Start(source);
}

void RecordWriter::Add(const v1::Record& record) {
  if (format_ == "jsonl") AppendRecordJson(out_, record, model_);
  if (format_ == "csv") AppendRecordCsv(out_, record, model_);
  if (format_ == "links") AppendLinksCsv(out_, record);
  if (format_ == "xml") xml_.Add(record, model_);
}

void RecordWriter::End() {
  if (format_ == "xml") xml_.End();
}

}  // namespace ingot::formats
