#include "tests/server/upkeep/bare_hub.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "client/formats/json_parser.h"
#include "client/formats/model_yaml.h"
#include "server/erasure/erase.h"
#include "server/hub/intake.h"
#include "server/hub/models.h"
#include "server/hub/reads.h"
#include "server/upkeep/verify.h"

namespace ingot {

absl::StatusOr<std::unique_ptr<BareHub>> BareHub::Open(storage::Catalog& catalog) {
  Surroundings surroundings = Surroundings::Real();
  surroundings.new_secret = [] { return 1; };
  ASSIGN_OR_RETURN(auto domains, Domains::Open(catalog, surroundings));
  auto opened = std::make_unique<BareHub>(std::move(domains));
  ResumeErasures(opened->hub(), Log());
  return opened;
}

absl::Status BareHub::Apply(const std::string& yaml) {
  v1::ApplyModelRequest request;
  request.set_allow_drop(true);
  ASSIGN_OR_RETURN(*request.mutable_model(), formats::ReadModelYaml(yaml, "model"));
  v1::ApplyModelResponse response;
  return ApplyModel(hub_, request, response);
}

absl::Status BareHub::Load(const std::string& domain, const std::vector<std::string>& entities,
                           const std::string& request_id) {
  thread_local formats::JsonParser parser;
  v1::IncorporateRequest request;
  request.set_domain(domain);
  request.set_request_id(request_id);
  for (const std::string& json : entities) {
    v1::Entity& entity = *request.add_entities();
    RETURN_IF_ERROR(parser.ParseEntity(absl::StrReplaceAll(json, {{"'", "\""}}), entity));
    const size_t colon = entity.id().find(':');
    entity.set_source(entity.id().substr(0, colon));
    entity.mutable_id()->erase(0, colon + 1);
  }
  v1::IncorporateResponse response;
  return Incorporate(hub_, request, response);
}

absl::StatusOr<std::vector<v1::Record>> BareHub::Records(const std::string& domain) {
  std::vector<v1::Record> records;
  v1::ListRecordsRequest request;
  request.set_domain(domain);
  do {
    v1::ListRecordsResponse page;
    RETURN_IF_ERROR(ListRecords(hub_, request, page));
    page.ParseFromString(page.SerializeAsString());  // Its records come already encoded.
    records.insert(records.end(), page.records().begin(), page.records().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return records;
}

std::string BareHub::Findings() {
  v1::VerifyResponse response;
  const absl::Status status = Verify(hub_, *domains_, v1::VerifyRequest(), response);
  std::string lines = status.ok() ? "" : status.ToString();
  for (const v1::StoreReport& report : response.reports()) {
    for (const v1::Finding& finding : report.findings()) {
      absl::StrAppend(&lines, finding.subject(), ": ", finding.problem(), "\n");
    }
  }
  return lines;
}

}  // namespace ingot
