// Records as CSV that a spreadsheet opens safely and that loads back to the same values.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/record.pb.h"

namespace ingot::formats {

// The columns are `id`, the fields with a column for each member of a group, and `_links`.
void AppendCsvHeader(std::string& out, const v1::Model& model);
void AppendRecordCsv(std::string& out, const v1::Record& record, const v1::Model& model);

// A row for each linked entity.
void AppendLinksHeader(std::string& out);
void AppendLinkCsv(std::string& out, absl::string_view source, absl::string_view id,
                   absl::string_view record);
void AppendLinksCsv(std::string& out, const v1::Record& record);

}  // namespace ingot::formats
