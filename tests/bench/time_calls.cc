// Times single gRPC calls as an integration makes them, through the generated stubs:
//
//   ingot_time_calls HOST:PORT DOMAIN ENTITIES.csv
//   ingot_time_calls HOST:PORT DOMAIN --filters FILE
//
// For each kind of call it prints a JSON line. It writes the entities, which should be new.
// Each line of FILE is a filter that an index answers with at least one record.
#include <grpcpp/create_channel.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <functional>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "client/formats/entity_reader.h"
#include "ingot/v1/hub_service.grpc.pb.h"
#include "ingot/v1/query_service.grpc.pb.h"
#include "ingot/v1/steward_service.grpc.pb.h"

namespace ingot {
namespace {

constexpr int kManyClients = 16;

// Makes the call for the nth entity.
using Call = std::function<grpc::Status(grpc::ClientContext&, size_t nth)>;

absl::StatusOr<std::vector<v1::Entity>> ReadEntities(const std::string& path) {
  v1::Model any;
  any.set_open(true);
  const formats::ReadOptions options;
  ASSIGN_OR_RETURN(const auto input, formats::Input::Open(path, ""));
  ASSIGN_OR_RETURN(const auto reader, formats::OpenReader(*input, any, options));
  std::vector<v1::Entity> entities;
  while (true) {
    v1::Entity entity;
    ASSIGN_OR_RETURN(const formats::Step step, reader->Next(entity));
    if (step == formats::Step::kEnd) return entities;
    entities.push_back(std::move(entity));
  }
}

// Shares the calls from `first` up to `end` among `clients` threads.
absl::Status Time(absl::string_view name, int clients, size_t first, size_t end, const Call& call) {
  std::vector<absl::Duration> latencies(end - first);
  std::vector<grpc::Status> statuses(end - first);
  std::atomic<size_t> next = first;
  const auto work = [&] {
    for (size_t nth = next++; nth < end; nth = next++) {
      grpc::ClientContext context;
      const absl::Time start = absl::Now();
      statuses[nth - first] = call(context, nth);
      latencies[nth - first] = absl::Now() - start;
    }
  };
  const absl::Time start = absl::Now();
  for (std::vector<std::jthread> threads; std::ssize(threads) < clients;)
    threads.emplace_back(work);
  const double seconds = absl::ToDoubleSeconds(absl::Now() - start);
  for (const grpc::Status& status : statuses) {
    // A look-up of a dirty value is refused, as it would be for a user.
    if (status.ok() || status.error_code() == grpc::StatusCode::INVALID_ARGUMENT) continue;
    return absl::UnknownError(absl::StrCat(name, ": ", status.error_message()));
  }
  std::ranges::sort(latencies);
  std::cout << absl::StrFormat(R"({"call":"%s","clients":%d,"median_us":%.1f,"per_second":%.0f})",
                               name, clients,
                               absl::ToDoubleMicroseconds(latencies[latencies.size() / 2]),
                               latencies.size() / seconds)
            << '\n';
  return absl::OkStatus();
}

template <class Response, class Request, class Stub, class Method>
Call CallOf(Stub& stub, Method method, const std::string& domain,
            std::function<void(Request&, size_t)> fill) {
  return [&stub, method, domain, fill](grpc::ClientContext& context, size_t nth) {
    Request request;
    request.set_domain(domain);
    fill(request, nth);
    Response response;
    return (stub.*method)(&context, request, &response);
  };
}

std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address) {
  grpc::ChannelArguments direct;
  direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), direct);
}

Call EmptyCall(v1::HubService::Stub& hub, const std::string& domain) {
  return CallOf<v1::BatchGetRecordsResponse, v1::BatchGetRecordsRequest>(
      hub, &v1::HubService::Stub::BatchGetRecords, domain, [](auto&, size_t) {});
}

absl::Status RunQueries(const std::string& address, const std::string& domain,
                        const std::string& path) {
  std::vector<std::string> filters;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) filters.push_back(line);
  if (filters.empty()) return absl::InvalidArgumentError("give at least one filter");
  const auto channel = ChannelTo(address);
  v1::HubService::Stub hub(channel);
  v1::QueryService::Stub queries(channel);
  const Call query = [&](grpc::ClientContext& context, size_t nth) {
    v1::QueryRecordsRequest request;
    request.set_domain(domain);
    request.set_filter(filters[nth]);
    v1::QueryRecordsResponse response;
    const grpc::Status status = queries.QueryRecords(&context, request, &response);
    if (response.indexed() && !response.records().empty()) return grpc::Status::OK;
    return grpc::Status(grpc::NOT_FOUND,
                        "no index gave " + filters[nth] + " " + status.error_message());
  };
  RETURN_IF_ERROR(Time("empty", 1, 0, filters.size(), EmptyCall(hub, domain)));
  return Time("query", 1, 0, filters.size(), query);
}

absl::Status Run(const std::string& address, const std::string& domain, const std::string& path) {
  ASSIGN_OR_RETURN(const std::vector<v1::Entity> entities, ReadEntities(path));
  const size_t count = entities.size();
  if (count < 2) return absl::InvalidArgumentError("give at least two entities");
  const auto channel = ChannelTo(address);
  v1::HubService::Stub hub(channel);
  v1::StewardService::Stub steward(channel);

  const Call empty = EmptyCall(hub, domain);
  const Call match = CallOf<v1::MatchResponse, v1::MatchRequest>(
      steward, &v1::StewardService::Stub::Match, domain,
      [&](auto& request, size_t nth) { *request.mutable_fields() = entities[nth].fields(); });
  const Call write = CallOf<v1::IncorporateResponse, v1::IncorporateRequest>(
      hub, &v1::HubService::Stub::Incorporate, domain,
      [&](auto& request, size_t nth) { *request.add_entities() = entities[nth]; });
  const Call get = CallOf<v1::BatchGetRecordsResponse, v1::BatchGetRecordsRequest>(
      hub, &v1::HubService::Stub::BatchGetRecords, domain, [&](auto& request, size_t nth) {
        request.add_refs(absl::StrCat(entities[nth].source(), ":", entities[nth].id()));
      });

  RETURN_IF_ERROR(Time("empty", 1, 0, count, empty));
  RETURN_IF_ERROR(Time("match", 1, 0, count, match));
  RETURN_IF_ERROR(Time("write", 1, 0, count / 2, write));
  RETURN_IF_ERROR(Time("write", kManyClients, count / 2, count, write));
  RETURN_IF_ERROR(Time("get", 1, 0, count, get));
  RETURN_IF_ERROR(Time("get", kManyClients, 0, count, get));
  return Time("empty", kManyClients, 0, count, empty);
}

}  // namespace
}  // namespace ingot

int main(int argc, char** argv) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  absl::Status status = absl::InvalidArgumentError("give HOST:PORT DOMAIN [--filters] FILE");
  if (argc == 4) status = ingot::Run(argv[1], argv[2], argv[3]);
  if (argc == 5 && absl::string_view(argv[3]) == "--filters") {
    status = ingot::RunQueries(argv[1], argv[2], argv[4]);
  }
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
