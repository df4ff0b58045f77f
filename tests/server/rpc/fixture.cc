#include "tests/server/rpc/fixture.h"

#include <google/protobuf/text_format.h>

#include <latch>
#include <map>
#include <thread>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/formats/json_parser.h"
#include "client/formats/model_yaml.h"
#include "client/formats/record_json.h"
#include "client/formats/values.h"
#include "ingot/v1/upkeep_service.pb.h"
#include "server/rpc/server.h"

namespace ingot {
namespace {

constexpr int64_t kStartOf2025 = 1'735'689'600'000'000;

v1::Entity EntityFrom(const std::string& json) {
  thread_local formats::JsonParser parser;
  v1::Entity entity;
  EXPECT_EQ(Words(parser.ParseEntity(absl::StrReplaceAll(json, {{"'", "\""}}), entity)), "OK")
      << json;
  if (const size_t colon = entity.id().find(':'); colon != std::string::npos) {
    entity.set_source(entity.id().substr(0, colon));
    entity.mutable_id()->erase(0, colon + 1);
  }
  return entity;
}

std::string Bare(const std::string& name, absl::string_view prefix) {
  return std::string(absl::StripPrefix(name, prefix));
}

std::string ValueJson(const v1::Value& value, const v1::Field& field) {
  std::string text;
  formats::JsonWriter json(text);
  formats::WriteValue(json, value, field);
  return absl::StrReplaceAll(text, {{"\"", "'"}, {"\":", "': "}, {", ", ", "}, {",", ", "}});
}

struct Fault {
  std::atomic<int> commits_left = INT_MAX;
  std::atomic<bool> reaches_disk = false;
};

class FaultyStore : public storage::Store {
 public:
  FaultyStore(std::unique_ptr<Store> real, Fault& fault) : real_(std::move(real)), fault_(fault) {}

  absl::StatusOr<std::shared_ptr<const storage::Snapshot>> Read() override { return real_->Read(); }

  absl::Status Commit(uint64_t expected, uint64_t next, const storage::Batch& batch) override {
    const int left = fault_.commits_left--;
    if (left > 0 || (left == 0 && fault_.reaches_disk)) {
      RETURN_IF_ERROR(real_->Commit(expected, next, batch));
    }
    return left > 0 ? absl::OkStatus() : absl::UnavailableError("the disk failed");
  }

  absl::Status Purge() override { return real_->Purge(); }

 private:
  const std::unique_ptr<Store> real_;
  Fault& fault_;
};

}  // namespace

class HubTest::FaultyCatalog : public storage::Catalog {
 public:
  explicit FaultyCatalog(const std::string& path)
      : real_(storage::OpenDataFolder(path, storage::IfMissing::kCreate).value()) {}

  absl::StatusOr<std::vector<std::string>> List() override { return real_->List(); }

  absl::StatusOr<std::unique_ptr<storage::Store>> Open(const std::string& domain) override {
    ASSIGN_OR_RETURN(auto store, real_->Open(domain));
    return std::make_unique<FaultyStore>(std::move(store), fault);
  }

  absl::StatusOr<std::unique_ptr<storage::Draft>> StartDraft() override {
    return real_->StartDraft();
  }

  Fault fault;

 private:
  const std::unique_ptr<Catalog> real_;
};

std::string Words(const absl::Status& status) { return status.ToString(); }

testing::Matcher<std::string> Is(const std::string& code, const std::string& part) {
  return AllOf(StartsWith(code + ": "), HasSubstr(part));
}

Values ValuesFrom(const std::string& json) { return EntityFrom(json).fields(); }

HubTest::HubTest() : now_(kStartOf2025) { Restart(); }

// Whatever a test did, it must have left the stored data sound.
HubTest::~HubTest() {
  auto verified = connection_->Call<v1::VerifyResponse>(v1::VerifyRequest());
  if (absl::IsUnauthenticated(verified.status()) || absl::IsPermissionDenied(verified.status())) {
    connection_.reset();
    server_.reset();
    server_ = Server::Start(*catalog_, {}).value();  // One that does not listen asks for no token.
    verified = client::Connection(Channel()).Call<v1::VerifyResponse>(v1::VerifyRequest());
  }
  const v1::VerifyResponse response = *Reply<v1::VerifyResponse>(verified);
  for (const v1::StoreReport& report : response.reports()) {
    EXPECT_EQ(report.finding_count(), 0) << report.DebugString();
  }
}

void HubTest::Restart(const std::function<void()>& meanwhile) {
  connection_.reset();
  server_.reset();
  catalog_.reset();
  meanwhile();
  catalog_ = std::make_unique<FaultyCatalog>(DataFolder());
  Surroundings surroundings = Surroundings::Real();
  surroundings.clock = [this] { return absl::FromUnixMicros(now_); };
  server_ =
      Server::Start(*catalog_, {.listen = "127.0.0.1:0", .surroundings = surroundings}).value();
  connection_ = Dial();
}

void HubTest::FailCommitsAfter(int count, bool reaches_disk) {
  catalog_->fault.commits_left = count;
  catalog_->fault.reaches_disk = reaches_disk;
}

void HubTest::UseToken(std::string token) {
  token_ = std::move(token);
  connection_ = connection_->As(token_);
}

client::Connection HubTest::Dial() const {
  return client::Connection::Dial(server_->address(), {token_}).value();
}

std::shared_ptr<grpc::Channel> HubTest::Channel() const { return server_->InProcessChannel(); }

void HubTest::Fill(const std::string& text, google::protobuf::Message& request) const {
  if (const auto* domain = request.GetDescriptor()->FindFieldByName("domain")) {
    request.GetReflection()->SetString(&request, domain, domain_);
  }
  EXPECT_TRUE(google::protobuf::TextFormat::MergeFromString(text, &request)) << text;
}

Reply<v1::ApplyModelResponse> HubTest::TryApply(const std::string& yaml,
                                                const std::string& options) {
  auto request = Make<v1::ApplyModelRequest>(options);
  const absl::StatusOr<v1::Model> model = formats::ReadModelYaml(yaml, "model");
  EXPECT_EQ(Words(model.status()), "OK");
  *request.mutable_model() = model.value_or(v1::Model());
  domain_ = request.model().domain();
  return Send<v1::ApplyModelResponse>(request);
}

v1::ApplyModelResponse HubTest::Apply(const std::string& yaml, const std::string& options) {
  return *TryApply(yaml, options);
}

v1::Model HubTest::Model() const { return CALL(GetModel, "")->model(); }

v1::DomainSummary HubTest::Summary() const {
  const v1::ListModelsResponse all = *CALL(ListModels, "");
  for (const v1::DomainSummary& summary : all.domains()) {
    if (summary.model().domain() == domain_) return summary;
  }
  ADD_FAILURE() << domain_ << " is not listed";
  return {};
}

v1::IncorporateRequest HubTest::Batch(const Lines& entities, const std::string& options) const {
  auto request = Make<v1::IncorporateRequest>(options);
  for (const std::string& json : entities) *request.add_entities() = EntityFrom(json);
  return request;
}

std::string HubTest::Load(const Lines& entities, const std::string& options) const {
  return Outcomes(*Send<v1::IncorporateResponse>(Batch(entities, options)));
}

v1::EntityResult HubTest::Put(const std::string& entity, const std::string& options) const {
  const v1::IncorporateResponse response = *Send<v1::IncorporateResponse>(Batch({entity}, options));
  return response.results().empty() ? v1::EntityResult() : response.results(0);
}

std::string HubTest::Outcome(const v1::EntityResult& result) {
  return result.has_problem() ? Bare(v1::Cause_Name(result.problem().cause()), "CAUSE_")
                              : Bare(v1::Outcome_Name(result.outcome()), "OUTCOME_");
}

std::string HubTest::Outcomes(const v1::IncorporateResponse& response) {
  Lines words;
  for (const v1::EntityResult& result : response.results()) words.push_back(Outcome(result));
  return absl::StrJoin(words, " ");
}

v1::Record HubTest::Get(const std::string& ref, const std::string& options) const {
  return CALL(GetRecord, "ref: '", ref, "' ", options)->record();
}

std::string HubTest::Field(const std::string& ref, const std::string& name) const {
  const v1::Record record = Get(ref);
  return record.fields().contains(name) ? Json(record.fields().at(name), name) : "none";
}

std::string HubTest::Json(const v1::Value& value, const std::string& field) const {
  return ValueJson(value, formats::FieldNamed(Model().fields(), field));
}

std::string HubTest::Json(const v1::Record& record) const {
  const v1::Model model = Model();
  std::map<std::string, std::string> fields;
  for (const auto& [name, value] : record.fields()) {
    fields["'" + name + "'"] = ValueJson(value, formats::FieldNamed(model.fields(), name));
  }
  return "{" + absl::StrJoin(fields, ", ", absl::PairFormatter(": ")) + "}";
}

std::vector<v1::Record> HubTest::Export(const std::string& options) const {
  std::vector<v1::Record> records;
  const absl::Status status = connection_->ForEach<v1::ExportRecordsResponse>(
      Make<v1::ExportRecordsRequest>(options), [&](const v1::ExportRecordsResponse& message) {
        records.insert(records.end(), message.records().begin(), message.records().end());
        return absl::OkStatus();
      });
  EXPECT_EQ(Words(status), "OK");
  return records;
}

std::string HubTest::Groups() const {
  Lines groups;
  for (const v1::Record& record : Export()) groups.push_back(absl::StrJoin(record.links(), " "));
  return absl::StrJoin(groups, " | ");
}

std::vector<v1::Change> HubTest::History(const std::string& ref) const {
  std::vector<v1::Change> changes;
  const absl::Status status = connection_->ForEach<v1::GetHistoryResponse>(
      Make<v1::GetHistoryRequest>("ref: '" + ref + "'"), [&](const v1::GetHistoryResponse& part) {
        changes.insert(changes.end(), part.changes().begin(), part.changes().end());
        return absl::OkStatus();
      });
  EXPECT_EQ(Words(status), "OK");
  return changes;
}

std::string HubTest::LastChange(const std::string& ref) const {
  const std::vector<v1::Change> changes = History(ref);
  if (changes.empty()) return "";
  const v1::Change& last = changes.back();
  return absl::StrCat(Bare(v1::ChangeKind_Name(last.kind()), "CHANGE_KIND_"), " ", last.action(),
                      " ", last.by(), last.reason().empty() ? "" : " ", last.reason());
}

Reply<v1::EditResponse> HubTest::Edit(const std::string& ref, const std::string& json,
                                      const std::string& options) const {
  auto request = Make<v1::EditRequest>(options);
  request.set_ref(ref);
  *request.mutable_fields() = ValuesFrom(json);
  return Send<v1::EditResponse>(request);
}

Reply<v1::MergeResponse> HubTest::Merge(const std::string& ref, const std::string& other,
                                        const std::string& options) const {
  return CALL(Merge, "ref: '", ref, "' other_ref: '", other, "' ", options);
}

std::vector<v1::QuarantineEntry> HubTest::Quarantine(const std::string& filter) const {
  const v1::ListQuarantineResponse page = *CALL(ListQuarantine, "filter {", filter, "}");
  return {page.entries().begin(), page.entries().end()};
}

std::string HubTest::Resolve(int64_t entry, const std::string& action, const std::string& fixes,
                             const std::string& resolution) const {
  auto request = Make<v1::ResolveQuarantineRequest>(
      absl::StrCat("number: ", entry, " decision {actor: 'sam'} resolution {",
                   "action: QUARANTINE_ACTION_", action, " ", resolution, "}"));
  const Values values = ValuesFrom(fixes);
  request.mutable_resolution()->mutable_set()->insert(values.begin(), values.end());
  const auto reply = Send<v1::ResolveQuarantineResponse>(request);
  if (reply.status() != "OK") return reply.status();
  return reply->has_result() ? Outcome(reply->result()) : "REJECTED";
}

Lines HubTest::Reviews() const {
  Lines lines;
  const v1::ListReviewsResponse page = *CALL(ListReviews, "");
  for (const v1::Review& review : page.reviews()) {
    lines.push_back(absl::StrCat(Bare(v1::ReviewKind_Name(review.kind()), "REVIEW_KIND_"), " ",
                                 review.record().links(0),
                                 review.has_other() ? " " + review.other().links(0) : ""));
  }
  return lines;
}

void HubTest::AtOnce(int count, const std::function<void(int)>& work) {
  std::latch ready(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      ready.arrive_and_wait();
      work(i);
    });
  }
}

}  // namespace ingot
