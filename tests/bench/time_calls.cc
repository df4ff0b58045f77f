// Times calls to a hub, for tests/bench/interfaces.py: Python is slower than what it would measure.
//
//   ingot_time_calls grpc|http HOST:PORT CLIENTS SECONDS CALLS_PER_STEP < CALLS
//
// Each line of input is a target, a tab and a body: `HubService.GetRecord` and its request in
// Protobuf's JSON, or `GET /v1/domains` and nothing. The clients take steps until the time is up or
// none is left. The first line of output gives the timing. Then each call has a line: how many
// items its answers listed (gRPC only), a tab, and its first answer as JSON.
#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "client/connection/connection.h"
#include "google/protobuf/empty.pb.h"
#include "google/protobuf/util/json_util.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot {
namespace {

namespace protobuf = google::protobuf;

constexpr time_t kLongestCallSeconds = 3600;

struct Plan {
  bool http = false;
  std::string address;
  int clients = 0;
  double seconds = 0;
  size_t calls_per_step = 0;
};

struct Call {
  std::string target;
  std::string body;
  const protobuf::MethodDescriptor* method = nullptr;
  std::unique_ptr<protobuf::Message> request;

  absl::Status status;
  int64_t items = 0;
  std::unique_ptr<protobuf::Message> first_answer;
  std::string http_answer;
};

// The time that each step took, in order.
using Latencies = std::vector<absl::Duration>;

std::unique_ptr<protobuf::Message> NewMessage(const protobuf::Descriptor* type) {
  return std::unique_ptr<protobuf::Message>(
      protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

absl::Status ParseRequest(Call& call) {
  call.method =
      protobuf::DescriptorPool::generated_pool()->FindMethodByName("ingot.v1." + call.target);
  if (call.method == nullptr) return absl::NotFoundError("there is no RPC " + call.target);
  call.request = NewMessage(call.method->input_type());
  const auto parsed = protobuf::util::JsonStringToMessage(call.body, call.request.get());
  return parsed.ok() ? absl::OkStatus() : absl::InvalidArgumentError(parsed.ToString());
}

absl::StatusOr<std::vector<Call>> ReadCalls(const Plan& plan) {
  std::vector<Call> calls;
  for (std::string line; std::getline(std::cin, line);) {
    Call& call = calls.emplace_back();
    std::tie(call.target, call.body) =
        std::pair<std::string, std::string>(absl::StrSplit(line, absl::MaxSplits('\t', 1)));
    if (!plan.http) RETURN_IF_ERROR(ParseRequest(call));
  }
  if (calls.size() < plan.calls_per_step) return absl::InvalidArgumentError("give a whole step");
  return calls;
}

// The length of the message's first repeated field.
int CountItems(const protobuf::Message& answer) {
  const protobuf::Descriptor& type = *answer.GetDescriptor();
  for (int n = 0; n < type.field_count(); ++n) {
    if (!type.field(n)->is_repeated()) continue;
    return answer.GetReflection()->FieldSize(answer, type.field(n));
  }
  return 0;
}

absl::Status CallGrpc(const client::Connection& hub, Call& call) {
  // An Empty keeps the answer as unknown fields, until it is read as its own type.
  return hub.ForEach<protobuf::Empty>(*call.request, [&](const protobuf::Empty& unread) {
    auto answer = NewMessage(call.method->output_type());
    if (!answer->ParseFromString(unread.SerializeAsString())) {
      return absl::InternalError("the answer cannot be read");
    }
    call.items += CountItems(*answer);
    if (!call.first_answer) call.first_answer = std::move(answer);
    return absl::OkStatus();
  });
}

absl::Status CallHttp(httplib::Client& hub, Call& call) {
  httplib::Request request;
  std::tie(request.method, request.path) =
      std::pair<std::string, std::string>(absl::StrSplit(call.target, ' '));
  request.body = std::move(call.body);
  if (!request.body.empty()) request.set_header("Content-Type", "application/json");
  httplib::Result result = hub.send(request);
  if (!result) return absl::UnavailableError(httplib::to_string(result.error()));
  if (result->status >= 300) return absl::UnknownError(result->body);
  call.http_answer = std::move(result->body);
  return absl::OkStatus();
}

Latencies TakeSteps(const Plan& plan, const std::optional<client::Connection>& grpc,
                    std::vector<Call>& calls, absl::Time deadline) {
  Latencies latencies(calls.size() / plan.calls_per_step);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    httplib::Client http("http://" + plan.address);
    http.set_keep_alive(true);
    http.set_tcp_nodelay(true);
    http.set_url_encode(false);
    http.set_read_timeout(kLongestCallSeconds);
    for (size_t step = next++; step < latencies.size(); step = next++) {
      const absl::Time start = absl::Now();
      for (size_t n = 0; n < plan.calls_per_step; ++n) {
        Call& call = calls[step * plan.calls_per_step + n];
        call.status = grpc ? CallGrpc(*grpc, call) : CallHttp(http, call);
      }
      latencies[step] = absl::Now() - start;
      if (start + latencies[step] > deadline) return;
    }
  };
  for (std::vector<std::jthread> threads; std::ssize(threads) < plan.clients;) {
    threads.emplace_back(work);
  }
  latencies.resize(std::min(latencies.size(), next.load()));
  return latencies;
}

// Sends each call on one stream without waiting, so a latency is the time between two answers.
absl::StatusOr<Latencies> StreamWrites(const client::Connection& hub, std::vector<Call>& calls,
                                       absl::Time deadline) {
  const auto stream = hub.Open<v1::IncorporateStreamRequest>();
  Latencies latencies;
  absl::Time last = absl::Now();
  const auto receive = [&]() -> absl::Status {
    Call& call = calls[latencies.size()];
    call.first_answer = std::make_unique<v1::IncorporateStreamResponse>();
    ASSIGN_OR_RETURN(const bool received, stream->Receive(*call.first_answer));
    if (!received) return absl::InternalError("the stream ended early");
    latencies.push_back(absl::Now() - last);
    last += latencies.back();
    return absl::OkStatus();
  };
  size_t sent = 0;
  while (stream->Send(*calls[sent++].request) && sent < calls.size() && absl::Now() < deadline) {
    while (latencies.size() < sent && stream->Ready()) RETURN_IF_ERROR(receive());
  }
  stream->CloseSend();
  while (latencies.size() < sent) RETURN_IF_ERROR(receive());
  return latencies;
}

void PrintTiming(Latencies latencies, absl::Duration whole) {
  std::ranges::sort(latencies);
  const auto percentile = [&](size_t nth) {
    return absl::ToDoubleSeconds(latencies[latencies.size() * nth / 100]);
  };
  std::cout << absl::StrFormat(R"({"steps":%d,"seconds":%g,"median":%g,"p99":%g})",
                               latencies.size(), absl::ToDoubleSeconds(whole), percentile(50),
                               percentile(99))
            << '\n';
}

absl::Status PrintAnswer(Call& call) {
  if (!call.status.ok()) {
    return absl::UnknownError(absl::StrCat(call.target, ": ", call.status.message()));
  }
  std::string json = std::move(call.http_answer);
  std::erase(json, '\n');
  if (call.first_answer && !protobuf::util::MessageToJsonString(*call.first_answer, &json).ok()) {
    return absl::InternalError("the answer has no JSON");
  }
  std::cout << call.items << '\t' << json << '\n';
  return absl::OkStatus();
}

absl::Status Run(const Plan& plan) {
  ASSIGN_OR_RETURN(std::vector<Call> calls, ReadCalls(plan));
  std::optional<client::Connection> grpc;
  if (!plan.http) {
    ASSIGN_OR_RETURN(grpc, client::Connection::Dial(plan.address));
  }
  const absl::Time start = absl::Now();
  const absl::Time deadline = start + absl::Seconds(plan.seconds);
  ASSIGN_OR_RETURN(const Latencies latencies, grpc&& calls.front().method->client_streaming()
                                                  ? StreamWrites(*grpc, calls, deadline)
                                                  : TakeSteps(plan, grpc, calls, deadline));
  PrintTiming(latencies, absl::Now() - start);
  calls.resize(latencies.size() * plan.calls_per_step);
  for (Call& call : calls) RETURN_IF_ERROR(PrintAnswer(call));
  return absl::OkStatus();
}

absl::StatusOr<Plan> ReadPlan(const std::vector<std::string>& words) {
  Plan plan;
  if (words.size() != 5 || (words[0] != "grpc" && words[0] != "http") ||
      !absl::SimpleAtoi(words[2], &plan.clients) || !absl::SimpleAtod(words[3], &plan.seconds) ||
      !absl::SimpleAtoi(words[4], &plan.calls_per_step) || plan.clients < 1 ||
      plan.calls_per_step < 1) {
    return absl::InvalidArgumentError("give grpc|http HOST:PORT CLIENTS SECONDS CALLS_PER_STEP");
  }
  plan.http = words[0] == "http";
  plan.address = words[1];
  return plan;
}

}  // namespace
}  // namespace ingot

int main(int argc, char** argv) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  std::ios::sync_with_stdio(false);
  const auto plan = ingot::ReadPlan({argv + 1, argv + argc});
  const absl::Status status = plan.ok() ? ingot::Run(*plan) : plan.status();
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
