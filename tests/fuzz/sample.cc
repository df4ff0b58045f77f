#include "tests/fuzz/sample.h"

#include <cstdlib>
#include <iostream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "client/formats/characters.h"
#include "client/formats/json_parser.h"
#include "client/formats/model_yaml.h"
#include "server/hub/intake.h"
#include "server/hub/models.h"
#include "server/model/evolution.h"
#include "server/upkeep/verify.h"

namespace ingot::fuzz {
namespace {

constexpr char kSampleModel[] = R"(
domain: person
open: true
region: US
sources: {crm: {}, erp: {one_per_record: true, sends: snapshots}}
fields:
  name: {type: text, index: true}
  email: {type: email, ignore: [sales@example.com]}
  tax_id: code
  age: {type: integer, survive: max}
  worth: decimal
  vip: boolean
  born: date
  seen: timestamp
  tier: {type: enum, values: [gold, Silver, Größe], rank: [erp, crm]}
  parent: reference
  address: {group: {street: text, city: text}, survive: fullest}
  nicknames: {items: text}
  phones: {items: {kind: text, number: phone}, key: [kind], survive: union}
tags: {rich: worth > 100}
match:
  must_agree: [tax_id]
  rules:
    - exact: [email]
    - exact: [born]
      similar: [{field: name, jaro_winkler: 0.9}]
    - {exact: [phones.number], then: review}
)";

Surroundings FixedSurroundings() {
  Surroundings surroundings = Surroundings::Real();
  surroundings.clock = [] { return absl::FromUnixSeconds(1'735'689'600); };
  surroundings.new_secret = [] { return uint64_t{1}; };
  return surroundings;
}

}  // namespace

void Fail(absl::string_view what) {
  std::cerr << "Failed: " << absl::CHexEscape(what) << "\n";
  std::abort();
}

void Require(bool holds, absl::string_view what) {
  if (!holds) Fail(what);
}

void Require(const absl::Status& status) {
  if (!status.ok()) Fail(status.ToString());
}

void RequireClear(const absl::Status& error) {
  if (error.message().empty() || !formats::IsUtf8(error.message())) Fail(error.ToString());
}

const Schema& SampleSchema() {
  static const std::unique_ptr<const Schema> schema = [] {
    FieldNumber next = 1;
    const v1::Model model = formats::ReadModelYaml(kSampleModel, "the sample").value();
    return Schema::Compile(Evolve({}, model, next).value()).value();
  }();
  return *schema;
}

SampleHub::SampleHub()
    : catalog_(storage::MakeMemoryCatalog()),
      domains_(Domains::Open(*catalog_, FixedSurroundings()).value()),
      hub_(*domains_, Caller::Trusted()) {
  v1::ApplyModelRequest request;
  *request.mutable_model() = SampleSchema().model();
  v1::ApplyModelResponse response;
  Require(ApplyModel(hub_, request, response));
}

void SampleHub::Load(absl::string_view lines, v1::WriteMode mode) {
  v1::IncorporateRequest request;
  request.set_domain(kDomain);
  request.set_source("crm");
  request.set_mode(mode);
  formats::JsonParser parser;
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    v1::Entity entity;
    if (parser.ParseEntity(line, entity).ok()) *request.add_entities() = entity;
  }
  v1::IncorporateResponse response;
  Require(Incorporate(hub_, request, response));
  Require(response.results_size() == request.entities_size(), "each entity has a result");
  Require(response.ParseFromString(response.SerializeAsString()), "results can be sent");
}

void SampleHub::RequireSound() {
  v1::VerifyResponse response;
  Require(Verify(hub_, *domains_, {}, response));
  for (const v1::StoreReport& report : response.reports()) {
    if (report.finding_count() > 0) Fail(report.ShortDebugString());
  }
}

}  // namespace ingot::fuzz
