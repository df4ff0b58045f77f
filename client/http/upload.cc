#include "client/http/upload.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/text.h"
#include "client/formats/characters.h"
#include "client/formats/option_words.h"

namespace ingot::http {
namespace {

absl::StatusOr<formats::ReadOptions> ReadOptionsOf(const Call& call) {
  const auto list = [&](const std::string& name) -> std::vector<std::string> {
    return absl::StrSplit(call.Get(name), ',', absl::SkipWhitespace());
  };
  formats::OptionWords words = {.ignore = list("ignore"),
                                .map = list("map"),
                                .dates = list("dates"),
                                .decimal = list("decimal")};
  if (!call.Get("id").empty()) words.id = call.Get("id");
  if (!call.Get("timezone").empty()) words.timezone = call.Get("timezone");
  ASSIGN_OR_RETURN(formats::ReadOptions options, formats::ParseOptionWords(words));
  options.source = call.Get("source");
  options.encoding = call.Get("encoding");
  const std::string multiline = call.Get("multiline");
  if (!multiline.empty() && !absl::SimpleAtob(multiline, &options.multiline)) {
    return absl::InvalidArgumentError("multiline takes true or false, not " +
                                      formats::Quoted(multiline));
  }
  if (const std::string text = call.Get("header_line"); !text.empty()) {
    int64_t line = 0;
    if (!absl::SimpleAtoi(text, &line) || line < 0) {
      return absl::InvalidArgumentError("header_line takes a whole number, not " +
                                        formats::Quoted(text));
    }
    options.header_line = line;
  }
  return options;
}

}  // namespace

absl::StatusOr<Upload> OpenUpload(const Call& call) {
  Upload upload;
  ASSIGN_OR_RETURN(upload.options, ReadOptionsOf(call));
  const std::string name = call.Get("name").empty() ? "upload" : call.Get("name");
  ASSIGN_OR_RETURN(upload.input, formats::Input::Hold(Shorten(name, limits::kNameBytes),
                                                      call.request.body, upload.options.encoding));
  return upload;
}

}  // namespace ingot::http
