#include "ingot/client.h"

#include <algorithm>
#include <utility>

#include "absl/random/random.h"
#include "absl/time/clock.h"
#include "base/limits.h"
#include "client/connection/connection.h"
#include "client/library/request_id.h"

namespace ingot::client {
namespace {

constexpr absl::Duration kFirstPause = absl::Milliseconds(50);
constexpr absl::Duration kLongestPause = absl::Seconds(2);
constexpr absl::Duration kMostPatience = absl::Hours(limits::kRequestIdHours / 2);

// gRPC cancels the calls that reach a server while it shuts down.
bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

}  // namespace

Client::Client(std::string address, absl::Duration patience)
    : Client(std::move(address), {}, patience) {}

Client::Client(std::string address, Access access, absl::Duration patience)
    : address_(std::move(address)),
      access_(std::move(access)),
      patience_(std::min(patience, kMostPatience)) {}

Client::~Client() = default;

absl::StatusOr<v1::IncorporateResponse> Client::Incorporate(v1::IncorporateRequest request) {
  EnsureRequestId(request);
  v1::IncorporateResponse response;
  RETURN_IF_ERROR(Retry([&](const Connection& hub) -> absl::Status {
    ASSIGN_OR_RETURN(response, hub.Call<v1::IncorporateResponse>(request));
    return absl::OkStatus();
  }));
  return response;
}

absl::StatusOr<v1::Record> Client::GetRecord(absl::string_view domain, absl::string_view ref) {
  v1::GetRecordRequest request;
  request.set_domain(std::string(domain));
  request.set_ref(std::string(ref));
  v1::GetRecordResponse response;
  RETURN_IF_ERROR(Retry([&](const Connection& hub) -> absl::Status {
    ASSIGN_OR_RETURN(response, hub.Call<v1::GetRecordResponse>(request));
    return absl::OkStatus();
  }));
  return std::move(*response.mutable_record());
}

absl::Status Client::Retry(absl::FunctionRef<absl::Status(const Connection&)> attempt) {
  absl::Status status = Try(attempt);
  if (!IsOutage(status)) return status;

  const absl::Time deadline = absl::Now() + patience_;
  absl::BitGen jitter;  // Keeps the clients of one hub from all coming back at once.
  for (absl::Duration pause = kFirstPause; IsOutage(status) && absl::Now() < deadline;
       pause = std::min(2 * pause, kLongestPause)) {
    absl::SleepFor(std::min(pause * absl::Uniform(jitter, 0.5, 1.0), deadline - absl::Now()));
    status = Try(attempt);
  }
  return IsOutage(status) ? absl::UnavailableError(status.message()) : status;
}

// A channel that has failed would add pauses of its own, of up to two minutes, so it is replaced.
absl::Status Client::Try(absl::FunctionRef<absl::Status(const Connection&)> attempt) {
  if (connection_ == nullptr) {
    ASSIGN_OR_RETURN(Connection dialled,
                     Connection::Dial(address_, {access_.token, access_.tls_folder}));
    connection_ = std::make_unique<Connection>(std::move(dialled));
  }
  absl::Status status = attempt(*connection_);
  if (IsOutage(status)) connection_.reset();
  return status;
}

}  // namespace ingot::client
