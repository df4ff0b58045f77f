#include "client/formats/entity_reader.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/child_reader.h"
#include "client/formats/content_ids.h"
#include "client/formats/csv_reader.h"
#include "client/formats/json_reader.h"
#include "client/formats/xml_reader.h"

namespace ingot::formats {
namespace {

// The first character that is not white space, or a space.
absl::StatusOr<char> FirstCharacter(Input& input) {
  while (true) {
    const absl::string_view text = absl::StripLeadingAsciiWhitespace(input.unread());
    if (!text.empty()) return text.front();
    ASSIGN_OR_RETURN(const Step step, input.ReadMore());
    if (step == Step::kEnd || input.unread().size() > limits::kRowBytes) return ' ';
  }
}

}  // namespace

absl::StatusOr<Format> FormatOf(Input& input, const ReadOptions& options) {
  if (options.format) return *options.format;
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(input.name()).extension().string());
  if (extension == ".csv" || extension == ".tsv") return Format::kCsv;
  if (extension == ".json" || extension == ".jsonl" || extension == ".ndjson") return Format::kJson;
  if (extension == ".xml") return Format::kXml;
  ASSIGN_OR_RETURN(const char first, FirstCharacter(input));
  if (first == '<') return Format::kXml;
  return first == '{' || first == '[' || first == ' ' ? Format::kJson : Format::kCsv;
}

absl::StatusOr<std::unique_ptr<EntityReader>> OpenReader(Input& input, const v1::Model& model,
                                                         const ReadOptions& options) {
  if (!options.collection.empty()) return OpenChildReader(input, model, options);
  ASSIGN_OR_RETURN(const Format format, FormatOf(input, options));
  const auto open = format == Format::kXml   ? OpenXmlReader
                    : format == Format::kCsv ? OpenCsvReader
                                             : OpenJsonReader;
  ASSIGN_OR_RETURN(auto reader, open(input, model, options));
  return WithContentIds(std::move(reader), model, options);
}

}  // namespace ingot::formats
