#include "client/http/upload.h"

#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/text.h"
#include "client/formats/characters.h"

namespace ingot::http {

absl::StatusOr<Upload> OpenUpload(const Call& call) {
  Upload upload;
  formats::ReadOptions& options = upload.options;
  options.source = call.Get("source");
  options.encoding = call.Get("encoding");
  if (!call.Get("id").empty()) options.id_column = LooseName(formats::Trim(call.Get("id")));
  const std::string ignored = call.Get("ignore");
  for (const absl::string_view column : absl::StrSplit(ignored, ',', absl::SkipWhitespace())) {
    options.targets[LooseName(formats::Trim(column))] = "";
  }
  const std::string name = call.Get("name").empty() ? "upload" : call.Get("name");
  ASSIGN_OR_RETURN(upload.input, formats::Input::Hold(Shorten(name, limits::kNameBytes),
                                                      call.request.body, options.encoding));
  return upload;
}

}  // namespace ingot::http
