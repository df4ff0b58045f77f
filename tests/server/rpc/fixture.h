// A hub behind gRPC on a LevelDB folder, spoken to in the words of the contract: models in YAML,
// entities and records in JSON. That JSON is written with ' for ", and an id may be `source:id`.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/connection/connection.h"
#include "ingot/v1/hub_service.pb.h"
#include "ingot/v1/queue_service.pb.h"
#include "ingot/v1/steward_service.pb.h"
#include "tests/client/temp_folder.h"

namespace ingot {

class Server;
namespace storage {
class Catalog;
}

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

using Lines = std::vector<std::string>;
using Values = google::protobuf::Map<std::string, v1::Value>;

// "OK", or "CODE: message".
std::string Words(const absl::Status& status);

// Matches the Words of an error.
testing::Matcher<std::string> Is(const std::string& code, const std::string& part = "");

// The fields of a JSON object.
Values ValuesFrom(const std::string& json);

// A response that is empty, and has failed the test, if the call was expected to work and did not.
template <class Response>
class Reply {
 public:
  explicit Reply(absl::StatusOr<Response> answer) : answer_(std::move(answer)) {}

  std::string status() const { return Words(answer_.status()); }
  Response operator*() const {
    EXPECT_EQ(status(), "OK");
    return answer_.value_or(Response());
  }
  // Keeps the response until the end of the expression.
  std::unique_ptr<Response> operator->() const { return std::make_unique<Response>(**this); }

 private:
  absl::StatusOr<Response> answer_;
};

class HubTest : public testing::Test {
 protected:
  HubTest();
  ~HubTest() override;

  // Stops the server, closes the folder, and opens both again.
  void Restart(const std::function<void()>& meanwhile = [] {});
  std::string DataFolder() const { return folder_.Path("data"); }
  void Advance(absl::Duration time) { now_ += absl::ToInt64Microseconds(time); }
  // The commit after the next `count` fails, as do all until a restart. It may reach the disk.
  void FailCommitsAfter(int count, bool reaches_disk);
  // Calls carry this token from now on.
  void UseToken(std::string token);
  // A new connection to the server's port.
  client::Connection Dial() const;
  std::shared_ptr<grpc::Channel> Channel() const;
  const client::Connection& connection() const { return *connection_; }

  // Any request, from Protocol Buffers' text format. Its domain is the current one.
  template <class Request>
  Request Make(const std::string& text) const {
    Request request;
    Fill(text, request);
    return request;
  }
  template <class Response>
  Reply<Response> Send(const google::protobuf::Message& request) const {
    return Reply<Response>(connection_->Call<Response>(request));
  }

  // Models. Applying one makes its domain the current one.
  Reply<v1::ApplyModelResponse> TryApply(const std::string& yaml, const std::string& options = "");
  v1::ApplyModelResponse Apply(const std::string& yaml, const std::string& options = "");
  v1::Model Model() const;
  v1::DomainSummary Summary() const;

  // Writes. `options` is more of the request.
  v1::IncorporateRequest Batch(const Lines& entities, const std::string& options = "") const;
  // The outcome of each entity, or its cause, with spaces between.
  std::string Load(const Lines& entities, const std::string& options = "") const;
  v1::EntityResult Put(const std::string& entity, const std::string& options = "") const;
  static std::string Outcome(const v1::EntityResult& result);
  static std::string Outcomes(const v1::IncorporateResponse& response);

  // Reads.
  v1::Record Get(const std::string& ref, const std::string& options = "") const;
  std::string IdOf(const std::string& ref) const { return Get(ref).id(); }
  // One value as JSON, or "none".
  std::string Field(const std::string& ref, const std::string& name) const;
  std::string Json(const v1::Value& value, const std::string& field = "") const;
  // The fields of a record, in the order of their names.
  std::string Json(const v1::Record& record) const;
  std::vector<v1::Record> Export(const std::string& options = "") const;
  // The links of each active record, oldest first, as "crm:1 erp:A | crm:2".
  std::string Groups() const;
  std::vector<v1::Change> History(const std::string& ref) const;
  // The latest version as "KIND action by reason".
  std::string LastChange(const std::string& ref) const;

  // Stewards.
  Reply<v1::EditResponse> Edit(const std::string& ref, const std::string& json,
                               const std::string& options = "") const;
  Reply<v1::MergeResponse> Merge(const std::string& ref, const std::string& other,
                                 const std::string& options = "") const;
  std::vector<v1::QuarantineEntry> Quarantine(const std::string& filter = "") const;
  // The outcome, "REJECTED", or the Words of an error. `fixes` is a JSON object.
  std::string Resolve(int64_t entry, const std::string& action, const std::string& fixes = "{}",
                      const std::string& resolution = "") const;
  // Each open review as "KIND first-link [first-link]".
  Lines Reviews() const;

  // Runs `work(0)` to `work(count - 1)`, each on a thread, all at once.
  static void AtOnce(int count, const std::function<void(int)>& work);

  std::string domain_;

 private:
  class FaultyCatalog;

  void Fill(const std::string& text, google::protobuf::Message& request) const;

  TempFolder folder_;
  std::string token_;
  std::atomic<int64_t> now_;  // In microseconds.
  std::unique_ptr<FaultyCatalog> catalog_;
  std::unique_ptr<Server> server_;
  std::optional<client::Connection> connection_;
};

// Calls the RPC `Name` with a request in text format, and gives its Reply.
#define CALL(Name, ...) Send<v1::Name##Response>(Make<v1::Name##Request>(absl::StrCat(__VA_ARGS__)))

}  // namespace ingot
