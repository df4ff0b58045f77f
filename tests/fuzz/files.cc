// Targets for what the client reads: files of entities, models, sinks' settings and HTTP heads.
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/formats/entity_reader.h"
#include "client/formats/model_yaml.h"
#include "client/formats/survey.h"
#include "client/http/conditions.h"
#include "client/http/target.h"
#include "client/sinks/config.h"
#include "server/filter/filter.h"
#include "server/model/evolution.h"
#include "server/record/write.h"
#include "tests/fuzz/sample.h"
#include "tests/fuzz/targets.h"

namespace ingot::fuzz {
namespace {

std::unique_ptr<formats::Input> InputOf(absl::string_view bytes) {
  auto input = formats::Input::Hold("file", std::string(bytes), "");
  if (!input.ok()) RequireClear(input.status());
  return std::move(input).value_or(nullptr);
}

absl::Status ReadEntities(formats::Input& input, const v1::Model& model,
                          const formats::ReadOptions& options) {
  ASSIGN_OR_RETURN(const auto reader, formats::OpenReader(input, model, options));
  while (true) {
    v1::Entity entity;
    ASSIGN_OR_RETURN(const formats::Step step, reader->Next(entity));
    if (step == formats::Step::kEnd) return absl::OkStatus();
    // One that is not UTF-8 would fail its whole batch.
    Require(entity.ParseFromString(entity.SerializeAsString()), "an entity can be sent");
    ReadWrite(SampleSchema(), entity, {.source = "crm"});
  }
}

// As `load` reads it, and as `suggest` does.
void ReadFile(absl::string_view bytes, formats::Format format) {
  const formats::ReadOptions options = {.format = format};
  if (const auto input = InputOf(bytes)) {
    const absl::Status read = ReadEntities(*input, SampleSchema().model(), options);
    if (!read.ok()) RequireClear(read);
  }
  if (const auto input = InputOf(bytes)) {
    const auto survey = formats::SurveyFile(*input, options);
    const absl::Status read =
        survey.ok() ? ReadEntities(*input, survey->model, survey->options) : survey.status();
    if (!read.ok()) RequireClear(read);
  }
}

absl::Status CheckModelFile(absl::string_view bytes) {
  ASSIGN_OR_RETURN(const v1::Model model, formats::ReadModelYaml(std::string(bytes), "file"));
  Require(v1::Model().ParseFromString(model.SerializeAsString()), "a model can be sent");
  FieldNumber next = 100;
  ASSIGN_OR_RETURN(v1::Model numbered, Evolve(SampleSchema().model(), model, next));
  ASSIGN_OR_RETURN(const auto compiled, CompiledModel::From(std::move(numbered), KeyHasher(1)));
  RETURN_IF_ERROR(CheckTags(*compiled->schema));

  const std::string written = formats::WriteModelYaml(compiled->schema->model());
  const absl::StatusOr<v1::Model> again = formats::ReadModelYaml(written, "written");
  Require(again.status());
  Require(formats::WriteModelYaml(*again) == written, "a written model reads back");
  return absl::OkStatus();
}

}  // namespace

void CsvFile(absl::string_view bytes) { ReadFile(bytes, formats::Format::kCsv); }

void JsonFile(absl::string_view bytes) { ReadFile(bytes, formats::Format::kJson); }

void XmlFile(absl::string_view bytes) { ReadFile(bytes, formats::Format::kXml); }

void ModelFile(absl::string_view bytes) {
  if (const absl::Status status = CheckModelFile(bytes); !status.ok()) RequireClear(status);
}

void SinkConfig(absl::string_view bytes) {
  const absl::StatusOr<sinks::Config> config = sinks::ReadConfig(std::string(bytes));
  if (!config.ok()) return RequireClear(config.status());
  for (const auto& [name, value] : config->headers) {
    Require((name + value).find_first_of("\r\n") == std::string::npos, "a header is one line");
  }
}

// The target, then on a second line the value of each conditional header.
void HttpHead(absl::string_view bytes) {
  const std::pair<std::string, std::string> lines = absl::StrSplit(bytes, absl::MaxSplits('\n', 1));
  if (const auto target = http::ParseTarget(lines.first); target.ok()) {
    for (const auto& [name, value] :
         http::MatchPath("/v1/domains/{domain}/records/{ref}", *target).value_or(target->query)) {
      Require(formats::IsUtf8(name) && formats::IsUtf8(value), "a parameter is UTF-8");
    }
  } else {
    RequireClear(target.status());
  }
  http::Request request;
  for (const char* name : {"if-match", "if-none-match", "idempotency-key"}) {
    request.headers[name] = lines.second;
  }
  http::HasCopy(request, http::ETag("r1", 2));
  for (const int64_t version : http::VersionsToMatch(request, "r1")) {
    Require(version > 0, "versions start at 1");
  }
  Require(formats::IsUtf8(http::RequestId(request).value_or("")), "a request id is UTF-8");
}

}  // namespace ingot::fuzz
